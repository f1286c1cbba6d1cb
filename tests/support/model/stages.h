// The reference model's own reading of stage and access masks. Only the stages that scenarios work
// in are known to it.
//
// An independent judge: it repeats sync/rules/scopes on purpose, and must not use it.
#pragma once

#include "tests/support/scenario/scopes.h"

namespace barrier::model {

/// The named stages with all that are logically earlier, and with all that are later.
Stage with_earlier(Stage mask);
Stage with_later(Stage mask);

/// Whether a barrier's access scope holds one access of one stage. These scopes don't grow.
bool names(Scope scope, Stage stage, Access access);

bool is_write(Access access);

} // namespace barrier::model
