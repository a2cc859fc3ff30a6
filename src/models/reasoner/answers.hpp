#pragma once

#include "reasoning/model.hpp"

namespace napgnn {

/// The samples with the probes of `known`, in its order, and in the form that it reads. Throws Error if one
/// is lacking; unless `whole`, outputs may be, and are then empty.
Samples fitted(Samples set, const reasoning::Signature& known, bool sparse, bool whole);

/// The samples, with the model's outputs in place of theirs.
Samples with_answers(const reasoning::Model& model, size_t algorithm, const Samples& set);

}  // namespace napgnn
