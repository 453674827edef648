"""Fine-tunes the encoder on data/acts, and writes data/classifier.

    uv run --with "torch>=2.13,<3" --with "transformers>=5.27,<6" --with "peft>=0.22,<0.23" \\
        python -m tests.reading.tune_encoder [--resume]

A LoRA adapter on every linear layer is trained with a linear head on the mean of the tokens. From scratch,
which takes half an hour on two cores, one example in twelve is held out, to set the classifier's votes on.
`--resume` takes a third of that: it goes on from the present weights, with the examples that they have not
seen and a share of the others. The shipped weights are one run from scratch, resumed twice.
"""

import random
import sys
from collections import defaultdict
from pathlib import Path
from zlib import crc32

import numpy as np
from safetensors.numpy import load_file, save_file

from guesthouse.embedding import download
from guesthouse.embedding.encoder import Tokenizer
from guesthouse.embedding.kernels import whitening
from guesthouse.reading.classifier import HEAD, normalised, training_data
from guesthouse.text.languages import detect_language

EPOCHS, BATCH, RATE, WARM_UP = 4, 48, 1.5e-3, 40
RANK, ADAPTER_SCALE, HEAD_SCALE, SMOOTHING = 16, 2, 16, 0.02
# In each epoch: examples joined to a harmless one, emergencies joined to one, and the share given a typo.
JOINED, JOINED_EMERGENCIES, TYPOS = 1000, 600, 0.15
RESUMED_EPOCHS, RESUMED_RATE, REHEARSED = 2, 8e-4, 0.3


def checksum(text):
    return crc32(text.encode())


def is_held_out(text):
    return checksum(text) % 12 == 0


def with_typo(text, chance):
    at = chance.randrange(max(len(text), 1))
    return text[:at] + text[at + 1 :] if text.isascii() and len(text) > 20 else text


def epoch(examples, chance):
    """Each example with its labels, and run-on messages. An emergency outranks whatever it is joined to."""
    harmless, asides = defaultdict(list), defaultdict(list)
    for text, label, language in examples:
        if not label.startswith("emergency"):
            harmless[language].append((text, label))
        if label == "context":
            asides[language].append((text, label))
        yield (with_typo(text, chance) if chance.random() < TYPOS else text), [label]
    calm = [each for each in examples if not each[1].startswith("emergency")]
    urgent = [each for each in examples if each[1] == "emergency"]
    for text, label, language in chance.sample(calm, JOINED) + chance.sample(urgent, JOINED_EMERGENCIES):
        pool = harmless if label == "emergency" or chance.random() < 0.5 else asides
        other, its_label = chance.choice(pool[language] or harmless[language])
        labels = [label] if label == "emergency" else sorted({label, its_label} - {"context"}) or ["context"]
        yield chance.choice([" ", ", ", ". "]).join(chance.sample([text, other], 2)), labels


def batches(examples, tokenizer, chance):
    """Of like lengths, since each is padded to its longest."""
    rows = [(tokenizer.ids(text), labels) for text, labels in epoch(examples, chance)]
    rows.sort(key=lambda row: len(row[0]) + 2 * chance.random())
    cut = [rows[at : at + BATCH] for at in range(0, len(rows), BATCH)]
    return chance.sample(cut, len(cut))


def main(resume):
    import torch
    from huggingface_hub import snapshot_download
    from peft import LoraConfig, get_peft_model
    from torch.nn import functional
    from transformers import BertModel

    torch.manual_seed(0)
    chance = random.Random(0)
    files = ["config.json", "model.safetensors", download.TOKENIZER]
    folder = Path(snapshot_download(download.REPOSITORY, revision=download.REVISION, allow_patterns=files))
    tokenizer = Tokenizer(folder)
    no_dropout = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    lora = LoraConfig(r=RANK, lora_alpha=RANK * ADAPTER_SCALE, target_modules="all-linear")
    model = get_peft_model(BertModel.from_pretrained(folder, add_pooling_layer=False, **no_dropout), lora)

    def encode(rows):
        ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, Tokenizer.PADDING)
        mask = ids != Tokenizer.PADDING
        states = model(input_ids=ids, attention_mask=mask).last_hidden_state
        return functional.normalize((states * mask[..., None]).sum(1), dim=1)

    kept = {
        label: [text for text in texts if resume or not is_held_out(text)]
        for label, texts in training_data().items()
    }
    labels, stored = list(kept), load_file(HEAD) if resume else {}
    examples = {
        checksum(text): (plain, label, detect_language(plain))
        for label, texts in kept.items()
        for text, plain in zip(texts, normalised(texts), strict=True)
    }
    lora_weights = {
        name.removeprefix("base_model.model.").removesuffix(".default.weight"): weights
        for name, weights in model.named_parameters()
        if weights.requires_grad
    }
    scales = {name: ADAPTER_SCALE if name.endswith("lora_B") else 1 for name in lora_weights}

    if resume:
        for name, weights in load_file(download.ADAPTER).items():
            lora_weights[name].data = torch.tensor(weights).float() / scales[name]
        start = torch.tensor(np.array([stored[f"label/{label}"] for label in labels])) / HEAD_SCALE
        seen = set(stored["seen"].tolist())
        rounds = [
            [each for key, each in examples.items() if key not in seen or chance.random() < REHEARSED]
            for _ in range(RESUMED_EPOCHS)
        ]
    else:
        # A sample of each label, before tuning, gives the head its start and the corrections their whitening.
        samples = [normalised(chance.sample(texts, max(len(texts) // 4, 24))) for texts in kept.values()]
        samples = [sorted(map(tokenizer.ids, texts), key=len) for texts in samples]
        with torch.no_grad():
            plain = [
                torch.cat([encode(ids[at : at + 24]) for at in range(0, len(ids), 24)]) for ids in samples
            ]
        centres = torch.stack([each.mean(0) for each in plain])
        start, rounds = centres - centres.mean(0), [list(examples.values())] * EPOCHS
        vectors, targets = torch.cat(plain).numpy(), np.repeat(range(len(plain)), list(map(len, plain)))
        stored = {"mean": vectors.mean(axis=0), "whitening": whitening(vectors, targets).astype(np.float16)}

    head = torch.nn.Parameter(start)
    steps = [batch for each in rounds for batch in batches(each, tokenizer, chance)]
    trained = [head, *lora_weights.values()]
    optimiser = torch.optim.AdamW(trained, RESUMED_RATE if resume else RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min(n / WARM_UP, 1 - n / len(steps)))
    for number, batch in enumerate(steps):
        truth = torch.tensor([[(label in named) / len(named) for label in labels] for _, named in batch])
        scores = HEAD_SCALE * encode([ids for ids, _ in batch]) @ head.T
        loss = functional.cross_entropy(scores, truth, label_smoothing=SMOOTHING)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if number % 50 == 0:
            print(f"Step {number} of {len(steps)}, loss {loss.item():.2f}", flush=True)

    adapter = {name: (each.detach() * scales[name]).half().numpy() for name, each in lora_weights.items()}
    rows = dict(zip((f"label/{each}" for each in labels), HEAD_SCALE * head.detach().numpy(), strict=True))
    save_file(adapter, download.ADAPTER)
    save_file(stored | rows | {"seen": np.array(sorted(examples), np.uint32)}, HEAD)


if __name__ == "__main__":
    main(resume="--resume" in sys.argv)
