"""Makes a tiny random model of CodeLlama's kind: a BOS, and SentencePiece with byte fallback.

Usage: tiny_llama.py FOLDER
FOLDER gets the model for vLLM, tiny.gguf for llama.cpp, and expected.json, which
holds what transformers computes in float32.
"""

import json
import sys
import textwrap
from pathlib import Path

import gguf
import sentencepiece
import torch
import transformers

VOCABULARY, WIDTH, HEADS, LAYERS, FEED_FORWARD, CONTEXT = 700, 128, 2, 2, 256, 2048
CASES = [
    "f(1234) == [2, 617]",
    "f('é漢😀') == '“q”'",
    "f('<s>a</s> <unk>') == 3",
    "f('x <PRE> y<FILL_ME>') == {}",
    "f('\x00\t\r') ==  None",
]
PROMPTS = [f'def f(x):\n    """Wrap the text.\n\n    {case}\n    """\n' for case in CASES]


def train_tokenizer(folder: Path) -> sentencepiece.SentencePieceProcessor:
    sentencepiece.SentencePieceTrainer.train(
        input=textwrap.__file__,
        model_prefix=folder / "tokenizer",
        model_type="bpe",
        vocab_size=VOCABULARY,
        byte_fallback=True,
        split_digits=True,
        allow_whitespace_only_pieces=True,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        control_symbols=["▁<PRE>", "▁<MID>", "▁<SUF>", "▁<EOT>"],
        minloglevel=2,
    )
    return sentencepiece.SentencePieceProcessor(str(folder / "tokenizer.model"))


def write_gguf(path: Path, weights: dict[str, torch.Tensor], pieces: sentencepiece.SentencePieceProcessor) -> None:
    def token_type(token: int) -> int:
        kinds = [
            (pieces.is_unknown, gguf.TokenType.UNKNOWN),
            (pieces.is_control, gguf.TokenType.CONTROL),
            (pieces.is_byte, gguf.TokenType.BYTE),
        ]
        return int(next((kind for test, kind in kinds if test(token)), gguf.TokenType.NORMAL))

    out = gguf.GGUFWriter(path, "llama")
    out.add_block_count(LAYERS)
    out.add_context_length(CONTEXT)
    out.add_embedding_length(WIDTH)
    out.add_feed_forward_length(FEED_FORWARD)
    out.add_head_count(HEADS)
    out.add_layer_norm_rms_eps(1e-6)
    out.add_tokenizer_model("llama")
    out.add_token_list([pieces.id_to_piece(i) for i in range(VOCABULARY)])
    out.add_token_scores([pieces.get_score(i) for i in range(VOCABULARY)])
    out.add_token_types([token_type(i) for i in range(VOCABULARY)])
    out.add_add_bos_token(True)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, LAYERS)
    for name, weight in weights.items():
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp wants each head's two halves interleaved.
            weight = weight.view(HEADS, 2, -1, WIDTH).transpose(1, 2).reshape(WIDTH, WIDTH)
        out.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weight.numpy())
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    pieces = train_tokenizer(folder)
    tokenizer = transformers.CodeLlamaTokenizer.from_pretrained(folder, add_bos_token=True)
    tokenizer.save_pretrained(folder)
    config = transformers.LlamaConfig(
        vocab_size=VOCABULARY,
        hidden_size=WIDTH,
        num_attention_heads=HEADS,
        num_hidden_layers=LAYERS,
        intermediate_size=FEED_FORWARD,
        max_position_embeddings=CONTEXT,
        initializer_range=0.1,  # wide enough that a wrong token shows in every later logprob
    )
    model = transformers.LlamaForCausalLM(config).eval()
    model.save_pretrained(folder)
    write_gguf(folder / "tiny.gguf", model.state_dict(), pieces)

    expected = []
    for prompt in PROMPTS:
        ids = pieces.encode(prompt, add_bos=True)
        result = model(torch.tensor([ids]), output_hidden_states=True)
        logprobs = result.logits[0].log_softmax(-1)[range(len(ids) - 1), ids[1:]]
        expected.append(
            {
                "prompt": prompt,
                "token_ids": ids,
                "perplexity": (-logprobs.mean()).exp().item(),
                "logprobs": [round(x, 3) for x in logprobs.tolist()],
                "eos_state": [round(x, 3) for x in result.hidden_states[-1][0, -1].tolist()],
            }
        )
    if tokenizer(PROMPTS[1]).input_ids != expected[1]["token_ids"]:
        sys.exit("transformers and sentencepiece disagree on the token ids")
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
