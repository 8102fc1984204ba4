"""The settings that decide a fold. The config reference describes each field."""

from dataclasses import dataclass, fields

from stemloop.runtime.errors import InputError


@dataclass(frozen=True)
class Conditions:
    temperature: float
    salt: float
    circular: bool
    g_quadruplexes: bool

    @property
    def unusual(self) -> list[str]:
        """The names of those that differ from the conditions that the learnt methods stand for."""
        return [own.name for own in fields(Conditions) if getattr(self, own.name) != getattr(STANDARD, own.name)]


STANDARD = Conditions(temperature=37.0, salt=1.021, circular=False, g_quadruplexes=False)  # as ViennaRNA's


@dataclass(frozen=True)
class FoldSettings(Conditions):
    method: str
    model: str | None
    families: list[str]
    style: str
    decoder: str
    phi: float | None
    gamma: float | None
    samples: int
    window: int
    probe: str
    rescale_reactivities: bool
    accessibility: int
    accessibility_window: int
    accessibility_span: int | None
    device: str
    seed: int

    def method_for(self, two_strands: bool = False) -> str:
        """The method that honours every setting. One that the user named is never replaced."""
        needs = [*self.unusual, *["two strands"] * two_strands]
        if not needs or self.method == "vienna":
            return "tvae" if self.method == "auto" else self.method
        asked = {f"method {self.method}": self.method != "auto", "model": self.model, "families": self.families}
        if named := [name for name, value in (asked | {"device gpu": self.device == "gpu"}).items() if value]:
            raise InputError(f"{needs[0]}: only the vienna method can honour this, so leave out {named[0]}")
        return "vienna"
