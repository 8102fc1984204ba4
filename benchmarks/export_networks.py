"""Write the ONNX graphs of the bundled networks. Run it after their weights or the network's code change."""

import shutil

import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass

from stemloop.comparative.network import load_network
from stemloop.models.tvae import Prediction
from stemloop.paths import CONSENSUS_NETWORK, EXPORTED_NETWORKS
from stemloop.predictors.base import Query
from stemloop.predictors.loading import load_tvae
from stemloop.predictors.tvae.batches import batch_arrays

model, anything = load_tvae("bundled"), torch.export.Dim.DYNAMIC
rnas = [model.gather(Query("GGGCGCAAGCCUAUGCGCUUCGGCGCAUGCCC" * copies), 0, 0).candidates for copies in (1, 2, 3)]
example = [*map(torch.as_tensor, batch_arrays(rnas, [True] * len(rnas)))]
shutil.rmtree(EXPORTED_NETWORKS, ignore_errors=True)
EXPORTED_NETWORKS.mkdir()
for scorer, draws in ((model.scorer, False), (model.scorer, True), (load_network(CONSENSUS_NETWORK), False)):
    features = [torch.rand(len(own), width) for own, width in zip(example[-4:-1], scorer.features, strict=True)]
    arrays = [*example[:-4], *features, example[-1]]
    noise = [torch.randn(5, len(arrays[0]), scorer.architecture.latent_width)] * draws
    shapes = [[{0: anything} for _ in arrays], *[{0: anything, 1: anything}] * draws]
    with torch.no_grad():
        exported = torch.onnx.export(
            Prediction(scorer.module).eval(), (arrays, *noise), dynamic_shapes=shapes, verbose=False
        )
    ClearMetadataAndDocStringPass()(exported.model)  # they hold this machine's paths
    exported.save(scorer.graph_file(draws))
    print(scorer.graph_file(draws))
