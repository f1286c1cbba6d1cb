#pragma once

#include "sync/plan/plan.h"

namespace barrier::sync {

/// Under D3D12, which the isolated contract stands for, each barrier on a subresource must wait for
/// all the stages that the one before it held back. Widens the planned transitions until they do.
void chain_transitions(Plan& plan, const Objects& objects);

} // namespace barrier::sync
