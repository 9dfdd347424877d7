import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from wscore.errors import InputError
from wscore.lfs.matrix_files import read_label_matrix

L = np.array([[0, 1, -1], [-1, -1, -1], [1, 1, 0], [-1, 0, 0], [1, -1, 1]])


def saved(save, *args, **kwargs):
    stream = io.BytesIO()
    save(stream, *args, **kwargs)
    return stream.getvalue()


FORMS = {
    "npy": saved(np.save, L),
    "float npy": saved(np.save, L.astype(float)),
    "npz": saved(np.savez_compressed, L=L, y=L[:, 0]),
    "splits": saved(np.savez, L_test=L[3:], L_train=L[:3]),
    "sparse": saved(sparse.save_npz, sparse.csr_array(L)),
    "savetxt": saved(np.savetxt, L),
    "bare csv": saved(np.savetxt, L, fmt="%d", delimiter=","),
    "pandas csv": saved(pd.DataFrame(L).to_csv),
    "pandas csv without index": saved(pd.DataFrame(L).to_csv, index=False),
    "csv with empty cells": saved(
        pd.DataFrame(L).replace(-1, np.nan).add_prefix("lf_").to_csv, index=False
    ),
    "excel with empty cells": saved(
        pd.DataFrame(L).replace(-1, np.nan).add_prefix("lf_").to_excel, index=False
    ),
    "excel": saved(pd.DataFrame(L, columns=["lf_0", "lf_1", "lf_2"]).to_excel),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_votes(form):
    votes = read_label_matrix(FORMS[form])
    assert np.array_equal(votes.to_snorkel(), L)
    assert votes.names == ("lf_0", "lf_1", "lf_2")


def test_a_tables_header_names_the_lfs_and_gold_is_no_lf():
    votes = read_label_matrix(b"id,link,short,label\n7,1,,1\n8,-1,0,0\n", "a.csv")
    assert (votes.names, votes.to_snorkel().tolist()) == (("link", "short"), [[1, -1], [-1, 0]])


def test_the_number_of_rows_picks_among_matrices():
    assert np.array_equal(read_label_matrix(FORMS["splits"], n_rows=2).to_snorkel(), L[3:])


def test_a_sparse_matrix_without_minus_one_needs_an_answer():
    data = saved(sparse.save_npz, sparse.csr_array(L + 1))
    with pytest.raises(InputError, match="whether 0 abstains"):
        read_label_matrix(data)
    assert np.array_equal(read_label_matrix(data, zero_abstains=True).to_snorkel(), L)
    assert np.array_equal(read_label_matrix(data, zero_abstains=False).to_snorkel(), L + 1)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (saved(np.save, L.astype(object)), "never loaded"),
        (saved(np.savez, L=L.astype(object)), "never loaded"),
        (saved(np.save, L[0]), r"shape \(3,\)"),
        (saved(np.savez, a=L, b=L), "'a', 'b'"),
        (b"a,b\n1,0.5\n0,1\n", "'b' .* holds '0.5'"),
        (FORMS["npy"][:-5], "damaged"),
    ],
    ids=range(6),
)
def test_anything_else_gets_a_message(data, message):
    with pytest.raises(InputError, match=message):
        read_label_matrix(data)


def test_an_array_is_pointed_to_the_function_that_takes_one():
    with pytest.raises(InputError, match="from_snorkel"):
        read_label_matrix(L)
