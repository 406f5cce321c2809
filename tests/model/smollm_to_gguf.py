"""Convert SmolLM2-360M-Instruct to GGUF without torch: `python smollm_to_gguf.py OUT.gguf`.

Needs the packages gguf and huggingface-hub. conda-forge's llama.cpp comes with no converter.
"""

import json
import sys
from pathlib import Path

REPO = "HuggingFaceTB/SmolLM2-360M-Instruct"


def tensors(path):
    """The safetensors format is a JSON index and raw values. NumPy has no bfloat16: it is the top half of a float32."""
    import numpy

    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(data[8:start]).items():
        if name != "__metadata__":
            assert entry["dtype"] == "BF16"
            first, last = entry["data_offsets"]
            halves = numpy.frombuffer(data[start + first : start + last], numpy.uint16)
            yield name, (halves.astype(numpy.uint32) << 16).view(numpy.float32).reshape(entry["shape"])


def convert(target):
    import gguf
    from huggingface_hub import hf_hub_download

    files = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
    *texts, weights = (Path(hf_hub_download(REPO, name)) for name in files)
    config, tokenizer, chat = (json.loads(path.read_bytes()) for path in texts)
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

    out = gguf.GGUFWriter(target, "llama")
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(heads["q_proj"])
    out.add_head_count_kv(heads["k_proj"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocabulary = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(vocabulary)
    out.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in vocabulary])
    out.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in tokenizer["model"]["merges"]])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)
    out.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, values in tensors(weights):
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbouring rows, not the two halves of a head
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if values.ndim == 2 else gguf.GGMLQuantizationType.F32
        out.add_tensor(names.get_name(name, (".weight",)), gguf.quants.quantize(values, kind), raw_dtype=kind)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    convert(sys.argv[1])
