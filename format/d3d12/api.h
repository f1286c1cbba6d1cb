// Direct3D 12's declarations, the same on Windows and on vkd3d. Include it after standard headers.
#pragma once

#ifdef _WIN32
#ifdef __MINGW32__
// The headers ask for a later version than mingw-w64 claims, and use nothing of it.
#define __REQUIRED_RPCNDR_H_VERSION__ 475
#endif
#include <directx/d3d12.h>
#include <directx/d3d12sdklayers.h>
#undef far
#else
// vkd3d keeps the calling convention of Windows, and returns structures through a pointer.
#include <wsl/stubs/basetsd.h>
#ifndef BARRIER_D3D12_NATIVE_CALLS
#undef STDMETHODCALLTYPE
#undef WINAPI
#define STDMETHODCALLTYPE __attribute__((ms_abi))
#define WINAPI __attribute__((ms_abi))
#endif
#include <wsl/winadapter.h>
#define _WIN32 1
#include <directx/d3d12.h>
#include <directx/d3d12sdklayers.h>
#undef _WIN32
#endif
#include <dxguids/dxguids.h>
