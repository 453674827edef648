"use strict";

const POLL_MS = 1000, PATIENCE_MS = 60000;
const WORDS = JSON.parse(document.body.dataset.words);
const $ = (selector) => document.querySelector(selector);

// A message keeps its id until the desk has it, so sending it again after a lost answer does no harm.
const unsent = JSON.parse(sessionStorage.getItem("unsent") ?? "[]");
let language = [localStorage.getItem("language"), ...navigator.languages]
  .map((tag) => tag?.slice(0, 2)).find((code) => code in WORDS) ?? "en";
let last = null, loaded = false, offline = false, refusal = "", wake = () => {};

function bubble(role, text) {
  const element = document.createElement("p");
  element.className = `bubble ${role}`;
  element.dir = "auto";
  element.textContent = text ?? WORDS[language].photo;
  if (!text) element.dataset.text = "photo";
  return element;
}

function translate() {
  const words = WORDS[language];
  document.documentElement.lang = $("#language").value = language;
  for (const each of document.querySelectorAll("[data-text]")) each.textContent = words[each.dataset.text];
  for (const each of document.querySelectorAll("[data-label]")) each.ariaLabel = words[each.dataset.label];
  $("#text").placeholder = words.message;
}

function draw(toEnd = false) {
  const words = WORDS[language], awaited = last?.role === "guest" && !unsent.length;
  const status = refusal || (offline ? words.offline : awaited ? words.delivered : "");
  if ($("#status").textContent !== status) $("#status").textContent = status;
  $("#status").classList.toggle("bad", Boolean(refusal) || offline);
  $("#welcome").hidden = !loaded || last !== null || unsent.length > 0;
  $("#unsent").replaceChildren(...unsent.map((each) => bubble("guest", each.text)));
  sessionStorage.setItem("unsent", JSON.stringify(unsent.filter((each) => !each.file)));
  if (toEnd) $("main").scrollTop = $("main").scrollHeight;
}

function queue(message) {
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  unsent.push({ ...message, id, name: $("#name").value });
  refusal = "";
  draw(true);
  wake();
}

async function ask(address, options) {
  const response = await fetch(address, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
  if (response.status >= 500) throw new Error(response.statusText);
  if (!response.ok) refusal = await response.text();
  return response;
}

async function send({ id, name, text, file }) {
  const address = `chat/${file ? "photos" : "messages"}?${new URLSearchParams({ id, name, language })}`;
  const headers = { "Content-Type": file ? file.type : "application/json" };
  const response = await ask(address, { method: "POST", headers, body: file ?? JSON.stringify({ text }) });
  if (!response.ok && text) $("#text").value = [text, $("#text").value].filter(Boolean).join("\n");
}

async function read() {
  const response = await ask(`chat/messages?after=${last?.position ?? 0}`);
  if (!response.ok) return false;
  const { afresh, messages } = await response.json();
  if (afresh) $("#said").replaceChildren();
  $("#said").append(...messages.map((each) => bubble(each.role, each.text)));
  last = messages.at(-1) ?? (afresh ? null : last);
  loaded = true;
  return messages.length > 0;
}

async function run() {
  for (;;) {
    let news = false;
    try {
      for (; unsent.length; unsent.shift()) await send(unsent[0]);
      news = !document.hidden && await read();
      offline = false;
    } catch {
      offline = true;
    }
    draw(news);
    if (offline || !unsent.length) await new Promise((resume) => setTimeout(wake = resume, POLL_MS));
  }
}

$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = $("#text").value.trim();
  $("#text").value = "";
  if (text) queue({ text });
});
$("#text").addEventListener("keydown", (event) => {
  // Enter also ends a word in a Chinese input method. Safari then reports only the key code 229.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  $("form").requestSubmit();
});
$("#photo").addEventListener("click", () => $("#file").click());
$("#file").addEventListener("change", ({ target }) => {
  if (target.files.length) queue({ file: target.files[0] });
  target.value = "";
});
$("#language").addEventListener("change", ({ target }) => {
  localStorage.setItem("language", language = target.value);
  translate();
  draw();
});

// The keyboard and the status line take their room from the top, so that the last words stay in view.
let height = $("main").clientHeight;
new ResizeObserver(([{ target }]) => {
  target.scrollTop += Math.max(0, height - target.clientHeight);
  height = target.clientHeight;
}).observe($("main"));

translate();
run();
