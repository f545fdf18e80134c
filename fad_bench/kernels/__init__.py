"""Numba loops over CSR arrays."""
