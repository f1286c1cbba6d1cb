// An engine includes its window system first, whose macros have names such as None and Barrier.
#ifdef _WIN32
#undef NOMINMAX
#undef WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <X11/Xlib.h>
#endif

#include "capture/recorder/d3d12.h"
#include "capture/recorder/evergine.h"
#include "capture/recorder/litefx.h"

#ifndef _WIN32
static_assert(None == 0 && Always == 2, "the engine has its macros back");
#endif
