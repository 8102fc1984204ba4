"""The endings by which files of each kind are found in a folder. Planning imports no reader for them."""

SUFFIXES = frozenset(
    {".fa", ".fasta", ".fas", ".fna", ".ffn", ".frn", ".mfa", ".afa", ".fsa", ".seq", ".txt", ".tsv", ".csv", ".tab"}
    | {".dbn", ".db", ".dot", ".bracket", ".fold", ".out", ".ct", ".bpseq", ".st", ".sta", ".map", ".xml"}
    | {".sto", ".stk", ".stockholm", ".seed", ".aln", ".clw", ".clustal", ".phy", ".phylip", ".nex", ".nexus"}
    | {".gb", ".gbk", ".gbff", ".genbank", ".embl", ".xlsx"}
)
POSTERIOR_SUFFIXES = frozenset({".posteriors", ".post", ".bpp"})
PREDICTION_SUFFIXES = SUFFIXES | POSTERIOR_SUFFIXES
COORDINATE_SUFFIXES = frozenset({".pdb", ".ent", ".cif", ".mmcif", ".npz"})
REACTIVITY_SUFFIXES = frozenset({".shape", ".map", ".dms", ".dat", ".txt", ".tsv", ".csv", ".xml", ".xlsx"})
CONSTRAINT_SUFFIXES = frozenset({".txt", ".fa", ".fasta", ".dbn", ".db", ".con", ".constraint"})
