"""`Batch`: what the training loop hands a network."""

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from torch import Tensor


class Batch(NamedTuple):
    """Some rows, as tensors on the device.

    Attributes
    ----------
    views : for each view, a dense matrix in single precision, with zeros in absent rows.
    present : shape (rows, views), 1.0 where a row has the view and 0.0 where it has not.
    labels : each row's class, from 0, or its standardised target. An unlabelled row has -1,
        or NaN in regression. None when predicting, and for a clusterer.
    epoch : counted from 1 in each stage. Outside training it is the last one.
    index : each row's position in `training.all_views`. None for other rows.
    unlabelled : in a `paired` stage, a batch of unlabelled rows, if there are any.
    """

    views: "list[Tensor]"
    present: "Tensor"
    labels: Any = None
    epoch: int = 1
    index: Any = None
    unlabelled: "Batch | None" = None
