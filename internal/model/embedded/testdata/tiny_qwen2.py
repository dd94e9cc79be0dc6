"""Writes tiny-qwen2/: a random Qwen2 model, and what transformers computes with it in float32.

Needs torch and transformers. Run it from this folder.
"""

import json
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, Qwen2Config, Qwen2ForCausalLM, Qwen2Tokenizer

FOLDER = Path("tiny-qwen2")
PROMPTS = [
    'def add(a: int, b: int) -> int:\n    """Add two numbers.\n\n    add(12, 345) == 357\n    """\n',
    'def add(a: int, b: int) -> int:\n    """Add two numbers.\n\n    add(-1, 1) == 0\n    """\n',
    "It's what they'VE said:\r\n\r\n\tdon't (re)start,  ever.   \n\n",
    "cafe\u0301 caf\u00e9 \u6f22\u5b57 \U0001f600 \u201cquoted\u201d \u00bd\u00a0x",
    "f('<|endoftext|>') == {'a': [1.5e-7, None]};\n\n}\n",
    " ".join(f"item_{i} = [{i * i}]" for i in range(40)),
]


def main() -> None:
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    tokenizer = Qwen2Tokenizer().train_new_from_iterator(PROMPTS * 3, vocab_size=380)
    config = Qwen2Config(
        vocab_size=384,
        hidden_size=48,
        intermediate_size=72,
        num_hidden_layers=4,
        num_attention_heads=6,
        num_key_value_heads=2,
        max_position_embeddings=2048,
        rope_theta=1e6,
        tie_word_embeddings=False,
        eos_token_id=tokenizer.eos_token_id,
    )
    random = Qwen2ForCausalLM(config)
    for name, parameter in random.named_parameters():
        parameter.normal_(1.0 if "norm" in name else 0.0, 0.12)
    random.to(torch.bfloat16).save_pretrained(FOLDER)
    (FOLDER / "generation_config.json").unlink()
    tokenizer.backend_tokenizer.save(str(FOLDER / "tokenizer.json"), pretty=False)

    model = AutoModelForCausalLM.from_pretrained(FOLDER, dtype=torch.float32)
    expected = []
    for prompt in PROMPTS:
        ids = tokenizer(prompt, split_special_tokens=True).input_ids
        out = model(torch.tensor([[*ids, config.eos_token_id]]), output_hidden_states=True)
        logprobs = out.logits[0, :-2].log_softmax(-1).gather(1, torch.tensor(ids[1:])[:, None])[:, 0]
        expected.append(
            {
                "prompt": prompt,
                "token_ids": ids,
                "perplexity": logprobs.mean().neg().exp().item(),
                "logprobs": [round(x, 4) for x in logprobs.tolist()],
                "eos_state": [round(x, 4) for x in out.hidden_states[2][0, -1].tolist()],
            }
        )
    (FOLDER / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
