"""Field types that messages in both directions share."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Integer = Annotated[int, Field(ge=-(2**53), le=2**53)]
Square = Annotated[list[Integer], Field(min_length=2, max_length=2, description="[x, y]")]
OptionValue = bool | Integer | float | str


class Model(BaseModel):
    """Strict, so `1.0`, `true` and `"1"` are not integers. Unknown keys are ignored."""

    model_config = ConfigDict(strict=True, defer_build=True, allow_inf_nan=False)
