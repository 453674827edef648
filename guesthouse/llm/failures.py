"""What to tell the owner when Ollama fails: one line, the cause and then the way out."""

from guesthouse.domain.text import one_line
from guesthouse.llm.model import ModelError, ModelStoppedError

LONGEST_QUOTE = 200


def unreachable(url: str) -> ModelError:
    return ModelError(f"Ollama does not answer at {url}. Start it with `ollama serve`, or check OLLAMA_HOST.")


def not_ollama(url: str) -> ModelError:
    return ModelError(f"What answers at {url} is not Ollama. Check OLLAMA_HOST.")


def not_installed(name: str) -> ModelError:
    name = one_line(name, LONGEST_QUOTE)
    return ModelError(f"Ollama has no model {name}. Get it with `ollama pull {name}`.")


def reported(problem: str) -> ModelError:
    problem = one_line(problem, LONGEST_QUOTE).rstrip(".")
    if "memory" in problem.lower():
        return ModelError(f"Ollama failed: {problem}. Choose a smaller model with GUESTHOUSE_MODEL.")
    return ModelError(f"Ollama failed: {problem}. See its log, and restart it.")


def unauthorised(url: str) -> ModelError:
    return ModelError(f"Ollama at {url} refuses the desk. Set OLLAMA_API_KEY to a key that it accepts.")


def loading(name: str) -> ModelError:
    return ModelError(f"{name} is loading. Meanwhile guests are answered without it.")


def stopped() -> ModelStoppedError:
    return ModelStoppedError("The model was stopped before it finished. Ask again for its answer.")
