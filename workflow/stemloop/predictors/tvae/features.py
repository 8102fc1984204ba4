"""What the network is told of each pair, of each base and of the RNA.

Stored networks were trained on these, so a feature never changes its meaning, and a new one goes at the end.
"""

from enum import IntEnum


class PairFeature(IntEnum):
    """The columns of `Candidates.of_pairs`. Each is scaled to a size of about one."""

    LOOP_PROBABILITY = 0
    LOOP_LOG_PROBABILITY = 1  # tells rare pairs apart
    REFOLD_PROBABILITY = 2  # in a second fold, of the bases that the first leaves free
    REFOLD_LOG_PROBABILITY = 3
    BEST_HITS_SHARE = 4  # the share of profile members that have the pair, under each weighting of the hits
    MANY_HITS_SHARE = 5
    COMPLETE_HITS_SHARE = 6
    NEARBY_SHARE = 7  # summed over the pairs around it, because an alignment can be off by a few bases
    LOOP_CROSSING = 8  # the summed probability of the pairs with which it would form a pseudoknot
    PROFILE_CROSSING = 9
    STACK_INWARD = 10  # how many canonical pairs could continue its helix
    STACK_OUTWARD = 11
    IS_CANONICAL = 12  # A-U, G-C or G-U
    LOG_SPAN = 13
    RELATIVE_SPAN = 14  # as a share of the RNA's length
    INVERSE_SPAN = 15  # tells the smallest hairpins apart
    TURNER_PROBABILITY = 16  # under the Turner energies
    TURNER_LOG_PROBABILITY = 17
    GUIDED_PROBABILITY = 18  # in a fold that favours the profiles' pairs, and so fills what they leave out
    GUIDED_LOG_PROBABILITY = 19
    KNOT_MARGIN = 20  # by which the best pseudoknot that has it beats the nested folds of the same bases
    KNOT_SHARE = 21  # 1 if no better knot takes one of its bases
    HELIX_SCORE = 22  # the stacking of the longest helix that could hold it
    PROBING = 23  # what the reactivities of its two bases say for pairing
    PROBING_OF_HELIX = 24  # the same, over the canonical pairs beside it


class BaseFeature(IntEnum):
    """The columns of `Candidates.of_bases`."""

    LOOP_OPENS = 0  # the probability that it pairs downstream
    LOOP_CLOSES = 1  # and upstream
    REFOLD_PAIRED = 2
    BEST_HITS_UNPAIRED = 3  # the share of profile members that leave it unpaired, under each weighting of the hits
    MANY_HITS_UNPAIRED = 4
    COMPLETE_HITS_UNPAIRED = 5
    PROFILE_OPENS = 6
    PROFILE_CLOSES = 7
    ALIGNED = 8  # the weight of the hits that align it to a column
    MATCH = 9  # how well it fits those columns
    NEAR_5_PRIME_END = 10
    NEAR_3_PRIME_END = 11
    LOG_LENGTH = 12  # of the RNA
    TURNER_PAIRED = 13
    GUIDED_PAIRED = 14
    PROBING = 15  # what its reactivity says for pairing
    PROBING_AROUND = 16


class SupportFeature(IntEnum):
    """The entries of `Candidates.support`."""

    SCORE_PER_BASE = 0  # of the best hit
    SCORE = 1
    LEAD_PER_BASE = 2  # of the best screened profile over the upper quartile
    LEAD = 3
    COMPLETE_SCORE_PER_BASE = 4  # of the best hit whose members have complete structures
    BEST_IS_COMPLETE = 5


PAIR_FEATURES = len(PairFeature)
BASE_FEATURES = len(BaseFeature)
SUPPORT_FEATURES = len(SupportFeature)
