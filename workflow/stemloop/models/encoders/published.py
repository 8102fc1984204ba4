"""The published structRFM and RNA-FM, through their own libraries.

Both tokenizers turn T and lower case into unknown tokens, and structRFM's adds no [CLS] or [SEP]. So no text reaches
them: our tokens are renumbered by each one's vocabulary.
"""

import importlib
import pickle
import warnings
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from stemloop.models.encoders.base import PAD, Encoder
from stemloop.runtime.errors import InputError

STRUCTRFM_ON_HUB = "heqin-zhu/structRFM"


def _import_optional(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise InputError(f"this encoder needs {error.name}: pip install transformers rna-fm") from None


class StructRfm(Encoder):
    def __init__(self, description: Mapping[str, Any], network: Any = None) -> None:
        super().__init__()
        transformers = _import_optional("transformers")
        config = transformers.BertConfig(**description["config"])
        self.description = dict(description)
        self.network = network or transformers.BertModel(config, False)
        self.width = config.hidden_size
        self.heads = config.num_attention_heads
        self.max_length = config.max_position_embeddings - 2

    @classmethod
    def load(cls, source: str) -> "StructRfm":
        """From a folder, or a name on the Hugging Face hub."""
        transformers = _import_optional("transformers")
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            vocabulary = transformers.AutoTokenizer.from_pretrained(source).get_vocab()
            network, loaded = transformers.BertModel.from_pretrained(
                source, add_pooling_layer=False, output_loading_info=True, dtype=torch.float32
            )
        except (OSError, ValueError) as error:
            raise InputError(f"{source}: cannot load structRFM ({str(error).splitlines()[0]})") from None
        tokens = [*"ACGUN", "[MASK]", "[PAD]", "[CLS]", "[SEP]"]
        if missing := [*loaded["missing_keys"], *(token for token in tokens if token not in vocabulary)]:
            raise InputError(f"{source}: this is no structRFM with its tokenizer; it lacks {missing[0]}")
        config = {key: value for key, value in network.config.to_diff_dict().items() if key != "model_type"}
        return cls({"kind": "structrfm", "config": config, "tokens": [vocabulary[token] for token in tokens]}, network)

    def forward(self, tokens: Tensor, with_attention: bool = False) -> tuple[Tensor, Tensor | None]:
        self.network.set_attn_implementation("eager" if with_attention else "sdpa")
        numbers = tokens.new_tensor(self.description["tokens"])[tokens]
        output = self.network(numbers, attention_mask=tokens != PAD, output_attentions=with_attention)
        return output.last_hidden_state, torch.cat(output.attentions, dim=1) if with_attention else None


class RnaFm(Encoder):
    _SETTINGS = ("arch", "layers", "embed_dim", "ffn_embed_dim", "attention_heads", "max_positions")
    _SWITCHES = ("token_dropout", "emb_layer_norm_before")

    def __init__(self, description: Mapping[str, Any], network: Any = None) -> None:
        super().__init__()
        fm = _import_optional("fm")
        settings = Namespace(**description["config"])
        alphabet = fm.Alphabet.from_architecture(settings.arch, "rna")
        self.description = dict(description)
        self.network = network or fm.BioBertModel(settings, alphabet)
        self.width = settings.embed_dim
        self.heads = settings.attention_heads
        self.max_length = settings.max_positions - 2
        self._tokens = [alphabet.tok_to_idx[token] for token in (*"ACGUN", "<mask>", "<pad>", "<cls>", "<eos>")]

    @classmethod
    def load(cls, path: Path) -> "RnaFm":
        """The library's own loader would start a download on a wrong path, and reads no file that has been renamed."""
        fm = _import_optional("fm")
        try:
            with torch.serialization.safe_globals([Namespace]), warnings.catch_warnings(action="ignore"):
                stored = torch.load(path, "cpu", weights_only=True)
                network, _ = fm.pretrained.load_model_and_alphabet_core("RNA-FM", stored, None, "rna")
        except (pickle.UnpicklingError, RuntimeError, LookupError, ValueError, EOFError) as error:
            raise InputError(f"{path}: not a checkpoint of RNA-FM ({type(error).__name__}: {error!s:.80})") from None
        config = {key: getattr(network.args, key) for key in cls._SETTINGS}
        config |= {key: getattr(network.args, key, False) for key in cls._SWITCHES}
        return cls({"kind": "rna-fm", "config": config}, network)

    def forward(self, tokens: Tensor, with_attention: bool = False) -> tuple[Tensor, Tensor | None]:
        last = self.network.num_layers
        output = self.network(tokens.new_tensor(self._tokens)[tokens], [last], need_head_weights=with_attention)
        return output["representations"][last], output["attentions"].flatten(1, 2) if with_attention else None
