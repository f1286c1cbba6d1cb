// Any record or command as one line of `key=value`, with names in place of ids.
#pragma once

#include "format/objects.h"

namespace barrier::report {

/// The debug name in quotes, or else the kind and the id. A view reads as what it shows.
std::string object_text(const Objects& objects, ObjectId id);

/// "bytes 0-255".
std::string bytes_text(ByteRange bytes);

/// Such as " mip 2 layers 0-5"; it leaves out what covers the whole image.
std::string range_text(const Image& image, const ImageRange& range);

/// "file.cpp:88" for the innermost frame; empty for None.
std::string site_text(const Objects& objects, CallSiteId site);

std::string fields_text(const Objects& objects, const Record& record);
std::string fields_text(const Objects& objects, const Operation& op);

} // namespace barrier::report
