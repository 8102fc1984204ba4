"""TVAE: a transformer variational autoencoder that scores candidate pairs.

In the `conditional` form the encoder predicts pair probabilities, and the latent variable holds what a structure adds
to them: it is inferred from the true structure in training, and drawn from its prior for ensembles. In the paper's
form it is inferred from the sequence, and the decoder alone predicts.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from stemloop.models.encoders import Encoder
from stemloop.models.encoding import encode_rnas
from stemloop.models.settings import EMPTY_PLACE, LETTER_FEATURES, Architecture
from stemloop.models.tvae_layers import Beliefs, Graph, Layer, attention_mask, with_neighbours

_LEAST_DECODED = 0.01  # the conditional decoder chooses among pairs that the encoder gives this chance
_EARLY_LAYER_WEIGHT = 0.15  # in the loss, against 1 for the encoder's final prediction


class Batch(NamedTuple):
    graph: Graph
    bases: Tensor  # [place]
    of_bases: Tensor  # [place, feature]
    of_pairs: Tensor  # [pair, feature]
    of_rnas: Tensor  # [RNA, feature]
    prior_logits: Tensor  # [pair]: where scores start from

    @classmethod
    def of(cls, arrays: Sequence, device: torch.device | None = None) -> "Batch":
        """From the fields of the graph, and then the others."""
        tensors = [torch.as_tensor(array, device=device) for array in arrays]
        return cls(Graph(*tensors[: len(Graph._fields)]), *tensors[len(Graph._fields) :])


class Encoding(NamedTuple):
    bases: Tensor
    pairs: Tensor
    beliefs: list[Beliefs]  # after each layer
    mask: Tensor


class Losses(NamedTuple):
    """Each per base."""

    prediction: Tensor
    early_layers: Tensor
    reconstruction: Tensor
    divergence: Tensor
    crossing: Tensor

    def total(self, alpha: float, beta: float, conditional: bool) -> Tensor:
        of_encoder = self.prediction + _EARLY_LAYER_WEIGHT * self.early_layers if conditional else 0
        return of_encoder + alpha * self.reconstruction + beta * self.divergence + self.crossing


def _projection(inputs: int, width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 2 * width), nn.SiLU(), nn.Linear(2 * width, width), nn.LayerNorm(width))


def _projection_to_logit(width: int) -> nn.Module:
    return nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, 1), nn.Flatten(0))


class Labels(NamedTuple):
    """[pair]: 1 or 0."""

    forms: Tensor
    crosses: Tensor


class Tvae(nn.Module):
    def __init__(
        self,
        architecture: Architecture,
        base_features: int,
        pair_features: int,
        rna_features: int,
        language_model: Encoder | None = None,
    ) -> None:
        super().__init__()
        self.architecture = a = architecture
        self.features = base_features, pair_features, rna_features
        self.embed_bases = _projection(LETTER_FEATURES + base_features + rna_features, a.width)
        self.embed_pairs = _projection(pair_features + rna_features, a.pair_width)
        self.pair_kinds = nn.Embedding.from_pretrained(0.3 * torch.randn(25, a.pair_width), freeze=False)
        self.encoder = nn.ModuleList(
            Layer(a.width, a.pair_width, a.heads, a.span, a.messages) for _ in range(a.encoder_layers)
        )
        width, pair_width = a.decoder_width, max(a.pair_width * a.decoder_width // a.width, 1)
        self.decoder = nn.ModuleList(
            Layer(width, pair_width, max(a.heads * width // a.width, 1), a.span, a.messages)
            for _ in range(a.decoder_layers)
        )
        self.narrow_bases = nn.Sequential(nn.LayerNorm(a.width), nn.Linear(a.width, width))
        self.narrow_pairs = nn.Sequential(nn.LayerNorm(a.pair_width), nn.Linear(a.pair_width, pair_width))
        seen = width + a.conditional * (2 * pair_width + 2)
        self.infer = nn.Sequential(nn.Linear(3 * seen, 2 * width), nn.SiLU(), nn.Linear(2 * width, 2 * a.latent_width))
        self.from_latent = nn.Linear(a.latent_width, width, bias=False)
        self.crossing = _projection_to_logit(a.pair_width) if a.crossing else None
        self.language_model: Encoder | None = None
        if language_model:
            self.add_language_model(language_model)

    def add_language_model(self, encoder: Encoder) -> None:
        """It stays frozen, and at first changes nothing, so a trained network can take one on."""
        self.language_model = encoder.requires_grad_(False)
        self.embed_language = nn.Linear(encoder.width, self.architecture.width, bias=False)
        nn.init.zeros_(self.embed_language.weight)

    def layer_matrices(self) -> list[Tensor]:
        layers = (*self.encoder.named_parameters(), *self.decoder.named_parameters())
        return [weight for name, weight in layers if name.endswith("weight") and weight.dim() == 2 and len(weight) > 1]

    def _refine(self, layers: nn.ModuleList, start: Encoding, prior_logits: Tensor, graph: Graph) -> Encoding:
        bases = start.bases
        pairs = start.pairs
        beliefs = [Beliefs.of(prior_logits, graph)]
        for layer in layers:
            assert isinstance(layer, Layer)
            change = layer.update_bases(bases, pairs, beliefs[-1], graph, start.mask) - bases
            bases = bases + functional.dropout(change, self.architecture.dropout, self.training)
            if self.architecture.messages or layer is layers[-1]:
                pairs, scores = layer.update_pairs(bases, pairs, beliefs[-1], graph)
                beliefs.append(Beliefs.of(prior_logits + scores, graph))
        return Encoding(bases, pairs, beliefs[1:], start.mask)

    def encode(self, batch: Batch) -> Encoding:
        graph = batch.graph
        of_rnas = batch.of_rnas[batch.graph.owner]
        letters = functional.one_hot(batch.bases, EMPTY_PLACE + 1).float()
        # Hiding whole bases makes it harder to learn an RNA by heart.
        letters = with_neighbours(functional.dropout1d(letters, self.architecture.dropout, self.training), 2)
        bases = self.embed_bases(torch.cat([letters, 2 * batch.of_bases, 2 * of_rnas], dim=1))
        if self.language_model:
            is_base = graph.position >= 0
            rnas = [rna.numpy() for rna in batch.bases[is_base].cpu().split(graph.lengths.tolist())]
            embedded = torch.cat([rna.bases for rna in encode_rnas(self.language_model.eval(), rnas)])
            bases = bases.index_add(0, is_base.nonzero()[:, 0], self.embed_language(embedded).to(bases.dtype))
        pairs = self.embed_pairs(2 * torch.cat([batch.of_pairs, of_rnas[graph.i]], dim=1))
        pairs = 0.5 * pairs + self.pair_kinds(5 * batch.bases[graph.i] + batch.bases[graph.j])
        mask = attention_mask(graph, self.architecture.span, self.architecture.span_growth)
        return self._refine(self.encoder, Encoding(bases, pairs, [], mask), batch.prior_logits, graph)

    def _decoder_inputs(self, batch: Batch, encoding: Encoding) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Which pairs the decoder scores, then its states for bases and for those pairs, and their starting logits."""
        if not self.architecture.conditional:
            kept = torch.ones_like(batch.prior_logits, dtype=torch.bool)
            return kept, self.narrow_bases(encoding.bases), 0 * self.narrow_pairs(encoding.pairs), batch.prior_logits
        last = encoding.beliefs[-1]
        kept = torch.maximum(last.at_i, last.at_j) > _LEAST_DECODED
        return (
            kept,
            self.narrow_bases(encoding.bases.detach()),
            self.narrow_pairs(encoding.pairs.detach()[kept]),
            last.logits.detach()[kept],
        )

    def _decode(self, latent: Tensor, bases: Tensor, pairs: Tensor, prior_logits: Tensor, graph: Graph) -> Beliefs:
        states = self.from_latent(latent) + (bases if self.architecture.conditional else 0)
        mask = attention_mask(graph, self.architecture.span, self.architecture.span_growth)
        return self._refine(self.decoder, Encoding(states, pairs, [], mask), prior_logits, graph).beliefs[-1]

    def _posterior(self, seen: Tensor, graph: Graph) -> list[Tensor]:
        """Its means and log variances."""
        return list(self.infer(with_neighbours(seen * (graph.position >= 0)[:, None], 1)).float().chunk(2, dim=1))

    def _reconstruction_loss(self, beliefs: Beliefs, truth: Tensor, graph: Graph, weights: Tensor) -> Tensor:
        if self.architecture.loss == "mae":
            return 2 * (weights[graph.i] * (beliefs.logits.sigmoid() - truth).abs()).sum()
        return -(weights * beliefs.unpaired.log()).sum() - 2 * (weights[graph.i] * truth * beliefs.logits).sum()

    def losses(self, batch: Batch, labels: Labels, soft_truth: Tensor | None = None) -> Losses:
        """With `soft_truth`, the encoder learns those probabilities of the pairs, in place of the labels."""
        graph, truth = batch.graph, labels.forms
        encoding = self.encode(batch)
        weights = graph.lengths[graph.owner] ** -0.5 * (
            graph.position >= 0
        )  # between every base alike and every RNA alike
        weights = weights / weights.sum()
        *early, prediction = (
            self._reconstruction_loss(beliefs, truth if soft_truth is None else soft_truth, graph, weights)
            for beliefs in encoding.beliefs
        )
        crossing = 0 * prediction
        if self.crossing:
            logits, of_true = self.crossing(encoding.pairs).float(), weights[graph.i] * truth
            crossing = functional.binary_cross_entropy_with_logits(logits, labels.crosses, of_true, reduction="sum")
        kept, bases, pairs, prior_logits = self._decoder_inputs(batch, encoding)
        graph = graph.keep_pairs(kept)
        truth = truth[kept]
        seen = bases
        if self.architecture.conditional:
            expected = Beliefs.of(prior_logits, graph)
            surprises = [
                (truth - chance)[:, None] * functional.pad(pairs, (0, 1), value=1.0)
                for chance in (expected.at_i, expected.at_j)
            ]
            seen = torch.cat([0.3 * bases, 2 * graph.to_bases(*surprises)], dim=1)
        mean, log_variance = self._posterior(seen, graph)
        decoded = self._decode(
            mean + torch.randn_like(mean) * (log_variance / 2).exp(), bases, pairs, prior_logits, graph
        )
        divergence = weights @ (mean**2 + log_variance.exp() - 1 - log_variance).sum(dim=1) / 2
        reconstruction = self._reconstruction_loss(decoded, truth, graph, weights)
        return Losses(
            prediction if self.architecture.conditional else reconstruction,
            sum(early, 0 * prediction),
            reconstruction,
            divergence,
            crossing,
        )

    def _probabilities(self, beliefs: Beliefs) -> Tensor:
        return beliefs.logits.sigmoid() if self.architecture.loss == "mae" else (beliefs.at_i + beliefs.at_j) / 2

    def predict(self, batch: Batch, encoding: Encoding) -> Tensor:
        """Each pair's probability."""
        if self.architecture.conditional:
            return self._probabilities(encoding.beliefs[-1])
        return self.sample(
            batch, encoding, batch.of_bases.new_zeros(1, len(batch.bases), self.architecture.latent_width)
        )[0]

    def predict_crossing(self, encoding: Encoding) -> Tensor | None:
        """For each pair, the chance that it is part of a pseudoknot if it forms."""
        return self.crossing(encoding.pairs).sigmoid() if self.crossing else None

    def sample(self, batch: Batch, encoding: Encoding, noise: Tensor) -> Tensor:
        """[draw, pair]: the decoder's probabilities for each draw of [draw, place, latent] standard normal noise."""
        kept, bases, pairs, prior_logits = self._decoder_inputs(batch, encoding)
        if not self.architecture.conditional:
            mean, log_variance = self._posterior(bases, batch.graph)
            noise = mean + noise * (log_variance / 2).exp()
        draws = noise.shape[0]
        graph = batch.graph.keep_pairs(kept).repeat(draws)
        decoded = self._decode(
            noise.flatten(0, 1), bases.repeat(draws, 1), pairs.repeat(draws, 1), prior_logits.repeat(draws), graph
        )
        of_kept = self._probabilities(decoded).view(draws, prior_logits.shape[0])
        return functional.pad(of_kept, (1, 0))[:, kept.long().cumsum(0) * kept]


class Prediction(nn.Module):
    """All that folding asks of a TVAE, as one call on plain tensors, which is what can be exported."""

    def __init__(self, network: Tvae) -> None:
        super().__init__()
        self.network = network

    def forward(self, arrays: Sequence[Tensor], noise: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """[1 + draw, pair]: the prediction, then each draw's. And [pair]: the chance of crossing, if it is known."""
        network, batch = self.network, Batch.of(arrays, arrays[0].device)
        encoding = network.encode(batch)
        rows, crossing = network.predict(batch, encoding)[None], network.predict_crossing(encoding)
        if noise is not None:
            rows = torch.cat([rows, network.sample(batch, encoding, noise)])
        return rows, rows.new_zeros(0) if crossing is None else crossing
