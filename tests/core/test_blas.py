import pytest
from threadpoolctl import threadpool_limits

from semkern.core.blas import blas_libraries, one_blas_thread


def threads():
    return {library["num_threads"] for library in blas_libraries().info()}


def test_the_last_to_leave_lifts_the_limit():
    """As when fits in two threads overlap, and the first to start is the first to end."""
    with threadpool_limits(2, "blas"):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}


def test_an_error_lifts_the_limit():
    with threadpool_limits(2, "blas"):
        with pytest.raises(KeyError), one_blas_thread():
            raise KeyError
        assert threads() == {2}
