// Which texels the marks of an image's access stand for.
#pragma once

#include "sync/observe/observations.h"
#include "sync/observe/touches.h"

namespace barrier::sync {

/// `whole` is the access as a use of all of the view, and `sampler` may be null. Returns false, and
/// adds nothing, where the marks don't tell the texels.
bool append_texel_touches(const Objects& objects, const AccessSite& site,
                          std::span<const SiteMarks> marks, const ImageView& view,
                          const Sampler* sampler, const Touch& whole, std::vector<Touch>& touches);

} // namespace barrier::sync
