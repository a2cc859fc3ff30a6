#include "reasoning/hinted/linear.hpp"

#include "core/hash.hpp"
#include "ops/dense.hpp"
#include "ops/slicing.hpp"

namespace napgnn::reasoning {
namespace {

Tensor last_unit(const Tensor& encoding) {
  std::vector<float> column(encoding.rows() - 1);
  column.push_back(1);
  return {encoding.backend(), encoding.rows(), 1, column};
}

}  // namespace

Linear LinearMaker::next(int64_t in, int64_t out, int64_t fan_in, float bias) {
  const int index = count_++;
  return named(index == 0 ? stem_ : stem_ + "_" + std::to_string(index), in, out, fan_in, bias);
}

Linear LinearMaker::named(const std::string& name, int64_t in, int64_t out, int64_t fan_in,
                          float bias) const {
  Linear layer = {parameters_.matrix(name + ".w", in, out, in, section_),
                  parameters_.constant(name + ".b", out, bias, section_)};
  Random random(seed_, Stream::kWeights, Hash().add(name).value());
  const double deviation = 1 / std::sqrt(static_cast<double>(fan_in > 0 ? fan_in : in));
  std::vector<float> values(in * out);
  for (float& value : values) {
    double draw = random.normal();
    while (std::abs(draw) > 2) draw = random.normal();
    value = static_cast<float>(deviation * draw);
  }
  layer.weight.assign(values);
  return layer;
}

Folding::Folding(Tensor x, Tensor g, Tensor e)
    : x_(std::move(x)),
      g_(std::move(g)),
      e_(std::move(e)),
      node_unit_(last_unit(x_)),
      pair_unit_(last_unit(e_)) {}

Tensor Folding::fold(const Tensor& encoding, const Tensor& unit, const Linear& layer) const {
  return add(affine(encoding, take_rows(layer.weight, 0, x_.cols())), affine(unit, layer.bias));
}

Tensor Folding::of_nodes(const Linear& layer, const Linear* of_g) const {
  const Tensor own = fold(x_, node_unit_, layer);
  return join_rows({of_g ? add(own, of_graph(*of_g)) : own, rest(layer)});
}

Tensor Folding::of_graph(const Linear& layer) const { return fold(g_, node_unit_, layer); }

Tensor Folding::of_pairs(const Linear& layer) const { return fold(e_, pair_unit_, layer); }

Tensor Folding::rest(const Linear& layer) const {
  const int64_t dim = x_.cols();
  return layer.weight.rows() > dim ? take_rows(layer.weight, dim, layer.weight.rows() - dim) : Tensor();
}

}  // namespace napgnn::reasoning
