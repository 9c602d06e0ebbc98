from pymoo_gmdh.compiled import kernel


def test_a_kernel_with_nowhere_to_be_cached_still_runs():
    names = {}
    exec(compile("def double(x): return 2 * x", "/no/such/folder/source.py", "exec"), names)
    assert kernel(names["double"])(21) == 42
