// The fused kernels on another framework's tensors, which arrive through DLPack. napgnn.torch has checked
// their shapes and devices, and allocates every result.

#include <dlfcn.h>

#include "backend/reducers.hpp"
#include "binding.hpp"
#include "core/names.hpp"
#include "cpu/cpu.hpp"
#include "cuda/cuda.hpp"
#include "ops/attention.hpp"

namespace napgnn::python {
namespace {

using Array = nb::ndarray<float, nb::ndim<2>>;
/// Any may be None.
using Arrays = std::map<std::string, std::optional<Array>>;

struct Engine {
  std::shared_ptr<Backend> backend;
};

View view_of(const Arrays& arrays, const char* name) {
  const auto found = arrays.find(name);
  if (found == arrays.end() || !found->second) return {};
  const Array& array = *found->second;
  // An empty tensor may have no pointer, which here would mean that it is absent.
  alignas(16) static float nothing;
  const auto cols = static_cast<int64_t>(array.shape(1));
  return {array.size() > 0 ? array.data() : &nothing, static_cast<int64_t>(array.shape(0)), cols,
          array.shape(0) > 1 ? array.stride(0) : cols};
}

void* pointer_at(uintptr_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// That of the OpenMP runtime which the loaded library `path` uses, if it uses one.
HostTeam team_of(const std::string& path) {
  void* const library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  return library == nullptr ? nullptr : reinterpret_cast<HostTeam>(dlsym(library, "GOMP_parallel"));
}

/// Memory that allocate(bytes) gives as a tensor, which is dropped when the block is released.
MemoryPool::Source borrowed_memory(nb::object allocate) {
  struct Loans {
    nb::object allocate;
    std::map<void*, nb::object> tensors;
  };
  const std::shared_ptr<Loans> loans(new Loans{std::move(allocate)}, [](Loans* last) {
    const nb::gil_scoped_acquire gil;
    delete last;
  });
  const auto borrow = [loans](size_t bytes) {
    const nb::gil_scoped_acquire gil;
    const nb::object tensor = loans->allocate(bytes);
    void* const data = pointer_at(nb::cast<uintptr_t>(tensor.attr("data_ptr")()));
    loans->tensors.emplace(data, tensor);
    return data;
  };
  const auto give_back = [loans](void* data) {
    const nb::gil_scoped_acquire gil;
    loans->tensors.extract(
        data);  // Dropping a tensor may let other threads run, so the map is changed first.
  };
  return {.allocate = borrow, .free = give_back, .host_readable = false, .pools = true};
}

/// `width` is that of one head of q and k, which sets the scale of the logits even where they are given.
Attention attention_of(const Graph& graph, const std::string& weighting, int64_t heads, int64_t width,
                       const Arrays& in) {
  const AttentionOptions options = {.weighting = find_named(kWeightings, "weighting", weighting).id,
                                    .heads = heads};
  return {.weighting = options.weighting,
          .constants = checked_constants("attention", graph.backend(), options, heads * width),
          .heads = heads,
          .q = view_of(in, "q"),
          .k = view_of(in, "k"),
          .logits = view_of(in, "logits"),
          .values = {view_of(in, "v"), view_of(in, "edges")},
          .gain = view_of(in, "gain").data,
          .bias = view_of(in, "bias").data};
}

void attend(const Graph& graph, const std::string& weighting, int64_t heads, int64_t width,
            const Arrays& in) {
  graph.backend().attend(attention_of(graph, weighting, heads, width, in), graph.incoming(),
                         view_of(in, "out"), {view_of(in, "normalized"), view_of(in, "row_statistics")});
}

void attend_backward(const Graph& graph, const std::string& weighting, int64_t heads, int64_t width,
                     const Arrays& in) {
  const AttentionGrads grads = {view_of(in, "d_q"),
                                view_of(in, "d_k"),
                                view_of(in, "d_logits"),
                                {view_of(in, "d_v"), view_of(in, "d_edges")},
                                view_of(in, "d_affine")};
  graph.backend().attend_backward(attention_of(graph, weighting, heads, width, in), graph.incoming(),
                                  grads.k || grads.values.nodes ? &graph.outgoing() : nullptr,
                                  {view_of(in, "normalized"), view_of(in, "row_statistics")},
                                  view_of(in, "d_out"), grads);
}

void pool_forward(const Graph& graph, const std::string& reducer, const Arrays& in) {
  graph.backend().pool(enum_named<Reducer>(kReducerNames, reducer), graph.incoming(),
                       {view_of(in, "v"), view_of(in, "edges")}, view_of(in, "out"), view_of(in, "ties"));
}

void pool_backward(const Graph& graph, const std::string& reducer, const Arrays& in) {
  const MessageGrads grads = {view_of(in, "d_v"), view_of(in, "d_edges")};
  graph.backend().pool_backward(enum_named<Reducer>(kReducerNames, reducer), graph.incoming(),
                                grads.nodes ? &graph.outgoing() : nullptr,
                                {view_of(in, "v"), view_of(in, "edges")}, view_of(in, "out"),
                                view_of(in, "ties"), view_of(in, "d_out"), grads);
}

}  // namespace

void bind_kernels(nb::module_& module) {
  nb::dict has_affine;
  for (const WeightingTraits& traits : kWeightings)
    has_affine[std::string(traits.name).c_str()] = traits.has_affine;
  module.attr("WEIGHTINGS") = has_affine;
  nb::list reducers;
  for (const std::string_view name : kReducerNames) reducers.append(nb::str(name.data(), name.size()));
  module.attr("REDUCERS") = reducers;

  for (const auto& [name, memory] :
       {std::pair("CPU_ATTENTION", kCpuAttentionMemory), std::pair("CUDA_ATTENTION", kCudaAttentionMemory)})
    module.attr(name) = nb::make_tuple(memory.per_edge, memory.statistics);

  nb::class_<Engine>(module, "Engine")
      .def_static(
          "cpu",
          [](int threads, const std::string& host, nb::object allocate) {
            return Engine{make_cpu_backend(threads, team_of(host), borrowed_memory(std::move(allocate)))};
          })
      .def_static("cuda", [](int index, uintptr_t stream, nb::object allocate) {
        return Engine{
            make_cuda_backend(index, Lender{pointer_at(stream), borrowed_memory(std::move(allocate))})};
      });
  nb::class_<Graph>(module, "Graph")
      .def(
          "__init__",
          [](Graph* self, const Engine& engine, int64_t senders, int64_t receivers,
             const nb::ndarray<int32_t, nb::shape<2, -1>>& ends) {
            const auto count = static_cast<int64_t>(ends.shape(1));
            new (self) Graph(
                Graph::adopted(*engine.backend, senders, receivers, count, ends.data(), ends.data() + count));
          },
          WithoutGil())
      .def("attend", attend, WithoutGil())
      .def("attend_backward", attend_backward, WithoutGil())
      .def("pool", pool_forward, WithoutGil())
      .def("pool_backward", pool_backward, WithoutGil());
}

}  // namespace napgnn::python
