"""How far OpenMM moves a model, as a user would prepare it for dynamics."""

import numpy as np
import openmm
from openmm import app, unit

from stemloop.tertiary.comparison import rmsd

CUTOFF = 1.0 * unit.nanometer
RADII = {"H": 0.12, "C": 0.17, "N": 0.155, "O": 0.15, "P": 0.185}  # nm; Bondi's, as Amber's mbondi2 has them
SCALES = {"H": 0.85, "C": 0.72, "N": 0.79, "O": 0.85, "P": 0.86}


def minimised_shift(path, steps):
    """The RMSD of the heavy atoms, in Å, after adding hydrogens and minimising with OL3 in implicit water (OBC2).

    `steps` limits the minimiser, and 0 lets it converge.
    """
    field, pdb = app.ForceField("amber14/RNA.OL3.xml"), app.PDBFile(str(path))
    platform = openmm.Platform.getPlatformByName("CPU")
    platform.setPropertyDefaultValue("Threads", "1")
    model = app.Modeller(pdb.topology, pdb.positions)
    model.addHydrogens(platform=platform)
    system = field.createSystem(model.topology, app.CutoffNonPeriodic, CUTOFF)
    (nonbonded,) = (force for force in system.getForces() if isinstance(force, openmm.NonbondedForce))
    nonbonded.setReactionFieldDielectric(1)
    water = openmm.GBSAOBCForce()  # the same model as implicit/obc2.xml, and many times faster on a CPU
    water.setNonbondedMethod(water.CutoffNonPeriodic)
    water.setCutoffDistance(CUTOFF)
    elements = [atom.element.symbol for atom in model.topology.atoms()]
    for number, element in enumerate(elements):
        water.addParticle(nonbonded.getParticleParameters(number)[0], RADII[element], SCALES[element])
    system.addForce(water)
    context = openmm.Context(system, openmm.VerletIntegrator(0.001), platform)
    context.setPositions(model.positions)
    openmm.LocalEnergyMinimizer.minimize(context, maxIterations=steps)
    after = context.getState(getPositions=True).getPositions(asNumpy=True).value_in_unit(unit.angstrom)
    is_heavy = np.array(elements) != "H"
    return rmsd(np.array(model.positions.value_in_unit(unit.angstrom))[is_heavy], after[is_heavy])
