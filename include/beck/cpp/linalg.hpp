/* The products and sparse matrices of linalg.h, and the solver of solve.h. */
#ifndef BECK_CPP_LINALG_HPP
#define BECK_CPP_LINALG_HPP

#include <functional>

#include "beck/cpp/array.hpp"

namespace beck {

inline Array dot(const Array &a, const Array &b) {
    return detail::record(bk_dot_at, a, b);
}
inline Array vecdot(const Array &a, const Array &b) {
    return detail::record(bk_vecdot_at, a, b);
}
inline Array matmul(const Array &a, const Array &b) {
    return detail::record(bk_matmul_at, a, b);
}
inline Array gemm(Operand alpha, const Array &a, const Array &b, Operand beta, const Array &c) {
    return detail::record(bk_gemm_at, &alpha, a, b, &beta, c);
}
inline Array matrix_transpose(const Array &x) {
    return detail::record(bk_matrix_transpose_at, x);
}
inline Array diagonal(const Array &matrix) {
    return detail::record(bk_diagonal_at, matrix);
}
inline Array to_dense(const Array &matrix) {
    return detail::record(bk_to_dense_at, matrix);
}

/* Compressed rows: row i has the entries from row_starts[i] up to row_starts[i + 1]. */
template <typename T> struct Csr {
    std::int64_t columns;
    std::vector<std::int64_t> row_starts;
    std::vector<std::int32_t> column_of;
    std::vector<T> values;
};

template <typename T> Array sparse_from_csr(bk_context cx, const Csr<T> &csr) {
    if (csr.row_starts.empty() || csr.column_of.size() != csr.values.size() ||
        csr.row_starts.back() != static_cast<std::int64_t>(csr.values.size()))
        throw Error(BK_ERROR_ARGUMENT, "the last row start must count the columns and the values");
    return detail::record(bk_sparse_from_csr_at, cx, dtype_of<T>(),
                          static_cast<std::int64_t>(csr.row_starts.size() - 1), csr.columns,
                          csr.row_starts.data(), csr.column_of.data(), csr.values.data());
}

template <typename T>
Array sparse_from_triplets(bk_context cx, std::int64_t rows, std::int64_t columns,
                           const std::vector<std::int32_t> &row_of,
                           const std::vector<std::int32_t> &column_of,
                           const std::vector<T> &values) {
    if (row_of.size() != values.size() || column_of.size() != values.size())
        throw Error(BK_ERROR_ARGUMENT, "the triplets' three lists differ in length");
    return detail::record(bk_sparse_from_triplets_at, cx, dtype_of<T>(), rows, columns,
                          static_cast<std::int64_t>(values.size()), row_of.data(), column_of.data(),
                          values.data());
}

/* T is the matrix's own element type. */
template <typename T> Csr<T> read_csr(const Array &matrix) {
    if (!matrix.is_sparse() || matrix.dtype() != dtype_of<T>())
        throw Error(BK_ERROR_TYPE, std::string("the array is no sparse matrix of ") +
                                       bk_dtype_name(dtype_of<T>()));
    auto rows = static_cast<std::size_t>(matrix.extent(0));
    auto entries = static_cast<std::size_t>(bk_sparse_entries(matrix));
    Csr<T> csr{matrix.extent(1), std::vector<std::int64_t>(rows + 1),
               std::vector<std::int32_t>(entries), std::vector<T>(entries)};
    bk_read_csr_at(nullptr, matrix, csr.row_starts.data(), csr.column_of.data(), csr.values.data());
    check(matrix.context());
    return csr;
}

/* As bk_cg_options, with its defaults. */
struct CgOptions {
    double tolerance = bk_cg_defaults().tolerance;
    std::int64_t max_iterations = bk_cg_defaults().max_iterations;
    bk_preconditioner preconditioner = bk_cg_defaults().preconditioner;
    Array guess;
    std::function<bool(const bk_cg_progress &)> monitor;
};

/* Not converging is no error: see `converged`. */
struct CgResult : bk_cg_result {
    Array x;
};

/* A symmetric matrix known by its action. Jacobi does nothing without the diagonal. */
struct Operator {
    std::function<Array(const Array &)> apply;
    Array diagonal{};
    bool is_traceable = false; /* `apply` could be a callback of while_loop */
};

namespace detail {

template <typename Matrix>
CgResult solve(bk_array (*solver)(Matrix, bk_array, const bk_cg_options *, bk_cg_result *),
               Matrix matrix, const Array &b, CgOptions &options) {
    bk_cg_options plain = bk_cg_defaults();
    plain.tolerance = options.tolerance;
    plain.max_iterations = options.max_iterations;
    plain.preconditioner = options.preconditioner;
    const bk_array guess = options.guess.has_value() ? options.guess : b;
    plain.guess = options.guess.has_value() ? &guess : nullptr;
    plain.user = &options;
    if (options.monitor)
        plain.monitor = [](const bk_cg_progress *progress, void *user) {
            return guard(bk_context_of(progress->x),
                         [&] { return static_cast<CgOptions *>(user)->monitor(*progress); });
        };
    bk_cg_result result;
    Array x = Array::adopt(solver(matrix, b, &plain, &result));
    return {result, std::move(x)};
}

} // namespace detail

/* Solves Ax = b for a symmetric positive definite matrix, dense or sparse. */
inline CgResult cg(const Array &matrix, const Array &b, CgOptions options = {}) {
    return detail::solve<bk_array>(bk_cg, matrix, b, options);
}

inline CgResult cg(Operator matrix, const Array &b, CgOptions options = {}) {
    auto apply = [](bk_array x, void *user) {
        return detail::guard(bk_context_of(x), [&] {
            return detail::to_scope(static_cast<Operator *>(user)->apply(Array::hold(x)));
        });
    };
    const bk_array known = matrix.diagonal.has_value() ? matrix.diagonal : b;
    const bk_operator plain = {apply, &matrix, matrix.diagonal.has_value() ? &known : nullptr,
                               matrix.is_traceable};
    return detail::solve(bk_cg_operator, &plain, b, options);
}

} // namespace beck

#endif
