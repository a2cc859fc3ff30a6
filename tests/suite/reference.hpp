#pragma once

// Each operation as the slow, obvious float64 loop.

#include "backend/weightings.hpp"
#include "suite/graphs.hpp"
#include "suite/real.hpp"

namespace napgnn::test::reference {

Matrix linear(const Matrix& x, const Matrix& weight, const Matrix& bias);
Matrix add(const Matrix& a, const Matrix& b);
Matrix multiply(const Matrix& a, const Matrix& b);
Matrix columns(const Matrix& x, int64_t first, int64_t count);
Matrix concat_columns(const Matrix& left, const Matrix& right);
Matrix layer_norm(const Matrix& x, const Matrix& gain, const Matrix& bias, double epsilon);
Matrix activate(const Matrix& x, Activation activation);
Matrix loss(Loss kind, const Matrix& logits, const Matrix& targets, double scale);

/// x[sender] + features[e] for each edge.
Matrix at_senders(const EdgeList& edges, const Matrix& x, const Matrix& features);
/// Each row times its weight, if there are weights.
Matrix weighted(const Matrix& messages, const Matrix& weights);
Matrix segment_pool(const EdgeList& edges, Reducer reducer, const Matrix& messages);

/// q[receiver] . keys[e] for each edge and head.
Matrix logits(const EdgeList& edges, const Matrix& q, const Matrix& keys, int64_t heads);
Matrix segment_attention(const EdgeList& edges, Weighting weighting, const Matrix& logits,
                         const Matrix& messages, const Matrix& gain, const Matrix& bias, double epsilon);

}  // namespace napgnn::test::reference
