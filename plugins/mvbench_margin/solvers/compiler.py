"""How the solvers' loops are compiled."""

from numba import njit

# IEEE division lets loops vectorise, and turns a numerical breakdown into a NaN that the
# certificate catches. Sums may be reordered, but infinities keep their meaning.
compiled = njit(cache=True, error_model="numpy", fastmath={"reassoc", "contract"})
