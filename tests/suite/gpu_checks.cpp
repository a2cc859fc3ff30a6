#include "suite/gpu_checks.hpp"

#include <algorithm>
#include <numeric>

#include "nn/blocks.hpp"
#include "ops/pooling.hpp"
#include "suite/compare.hpp"
#include "suite/training.hpp"

namespace napgnn::test {
namespace {

template <class T>
std::vector<T> download(Backend& backend, const T* data, int64_t count) {
  std::vector<T> host(count);
  backend.download(data, count * sizeof(T), host.data());
  return host;
}

/// `edges` lists the edges in their order before the grouping, and gets their order after it.
void expect_grouped(Backend& backend, const Csr& csr, const std::vector<int32_t>& rows,
                    const std::vector<int32_t>& others, std::vector<int64_t>& edges) {
  std::stable_sort(edges.begin(), edges.end(), [&](int64_t a, int64_t b) { return rows[a] < rows[b]; });
  std::vector<int64_t> offsets(csr.num_rows + 1);
  std::vector<int32_t> neighbors;
  for (const int64_t edge : edges) {
    ++offsets[rows[edge] + 1];
    neighbors.push_back(others[edge]);
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  expect(download(backend, csr.offsets, csr.num_rows + 1) == offsets, "the offsets of a stable sort");
  expect(download(backend, csr.neighbors, csr.num_edges) == neighbors, "the neighbours of a stable sort");
  expect(csr.edges ? download(backend, csr.edges, csr.num_edges) == edges
                   : std::is_sorted(edges.begin(), edges.end()),
         "the edges of a stable sort");
}

void check_adjacency(Backend& backend, int64_t count) {
  // The sort looks only at as many bits as the number of rows has.
  for (const EdgeList& edges : {random_edges(2, 3, 9, 1), random_edges(258, 257, count, 2),
                                sorted_by_receiver(random_edges(count, 70000, count, 3))}) {
    const Graph graph = edges.on(backend);
    std::vector<int64_t> order(edges.size());
    std::iota(order.begin(), order.end(), 0);
    expect_grouped(backend, graph.incoming().csr, edges.dst, edges.src, order);
    expect_grouped(backend, graph.outgoing().csr, edges.src, edges.dst, order);
  }
}

/// More hubs than there are blocks for, at both ends, and either side of the least degree of a hub.
void check_many_hubs(Backend& backend, int64_t hubs) {
  const int64_t nodes = 6 * hubs;
  EdgeList edges = {concat(hubs, " hubs"), nodes, nodes};
  for (int64_t hub = 0; hub < hubs; ++hub) {
    for (int64_t i = 0; i < 128 + std::min<int64_t>(hub, 3); ++i) {
      edges.dst.push_back(static_cast<int32_t>(hub));
      edges.src.push_back(static_cast<int32_t>((hub + i) % hubs));
    }
  }
  check_aggregations(backend, edges, 1, 4, false);
}

/// Hubs whose columns take a whole warp, and more than one pass of it.
void check_wide_hubs(Backend& backend) {
  check_aggregations(backend, hub_edges(20, 140, 1), 1, 132, false);
  check_aggregations(backend, hub_edges(20, 140, 2), 1, 33, true);
}

void check_team_shapes(Backend& backend) {
  for (const int64_t degree : {2, 9, 17, 35, 70, 140}) {
    for (const int64_t head_width : {4, 8})
      check_aggregations(backend, random_edges(4, 4, 4 * degree, degree), 2, head_width, degree % 2 == 1);
  }
}

/// So many rows that a tile grows, in a view that is neither contiguous nor aligned.
void check_tall_sums(Backend& backend) {
  Random random(1);
  const Input x = grid_input(random, 66000, 5);
  std::vector<double> expected(4);
  for (int64_t row = 0; row < x.rows; ++row) {
    for (int64_t column = 0; column < 4; ++column) expected[column] += x(row, column + 1);
  }
  const Tensor sums(backend, 1, 4);
  backend.column_sums(x.on(backend).view().column_range(1, 4), sums.data());
  expect_close("sums of tall columns", sums.to_host(), expected, 0);
}

/// More parameters than one launch takes, some of them empty.
void check_many_parameters(Backend& backend) {
  constexpr int64_t kSlots = 131;
  Tensors tensors;
  std::vector<AdamSlot> slots;
  std::vector<double> squares;
  for (int64_t i = 0; i < kSlots; ++i) {
    const int64_t size = i == 70 ? 40000 : i % 5;
    const Tensor& rows = tensors.emplace_back(Tensor::filled(backend, 4, size, 0));
    const View view = rows.view();
    backend.fill(static_cast<float>(1 + i % 3), view.row_range(1, 1));
    slots.push_back({view.row(0), view.row(1), view.row(2), view.row(3), size});
    squares.push_back(static_cast<double>(size * (1 + i % 3) * (1 + i % 3)));
  }
  squares.push_back(std::accumulate(squares.begin(), squares.end(), 0.0));
  const Tensor norms(backend, 1, kSlots + 1);
  backend.squared_norms(slots, norms.data());
  expect_close("squared norms", norms.to_host(), squares, 0);

  backend.adam(slots, {.step_size = 0.5F});  // With no memory and no epsilon, a step is minus the sign.
  for (const Tensor& rows : tensors) {
    expect_close("values after a step", download(backend, rows.data(), rows.cols()),
                 std::vector<double>(rows.cols(), -0.5), 0);
  }
}

void check_long_offsets(Backend& backend, int64_t rows) {
  constexpr int64_t kWidth = 128;
  constexpr int64_t kRun = 64;
  std::vector<int32_t> segment_of(rows);
  for (int64_t row = 0; row < rows; ++row) segment_of[row] = static_cast<int32_t>(row / kRun);
  const Tensor messages = Tensor::filled(backend, rows, kWidth, 1);
  backend.fill(3, messages.view().row_range(rows - 1, 1));
  std::vector<double> expected(rows / kRun * kWidth, kRun);
  std::fill(expected.end() - kWidth, expected.end(), kRun + 2);
  const Graph graph = Graph::segments(backend, rows / kRun, segment_of);
  expect_close("sums of a long tensor", segment_pool(graph, Reducer::kSum, messages).to_host(), expected, 0);
}

void check_same_bits(Backend& backend, int64_t nodes) {
  const EdgeList edges = hub_edges(nodes, 8 * nodes, 1);
  for (const Aggregator& aggregator : aggregators()) {
    expect_same_bits(aggregator.name + ", trained twice",
                     train_briefly(backend, aggregator.name, edges, 8, 2).weights,
                     train_briefly(backend, aggregator.name, edges, 8, 2).weights);
  }
}

}  // namespace

Suite kernel_checks(const CheckSizes& sizes) {
  return {{"adjacency", [=](Backend& backend) { check_adjacency(backend, sizes.sorted_edges); }},
          {"many hubs", [=](Backend& backend) { check_many_hubs(backend, sizes.hubs); }},
          {"wide hubs", check_wide_hubs},
          {"team shapes", check_team_shapes},
          {"tall sums", check_tall_sums},
          {"many parameters", check_many_parameters},
          {"long offsets", [=](Backend& backend) { check_long_offsets(backend, sizes.message_rows); }},
          {"same bits twice", [=](Backend& backend) { check_same_bits(backend, sizes.training_nodes); }}};
}

}  // namespace napgnn::test
