#pragma once

#include <string>
#include <vector>

namespace barrier::platform {

/// A command as exec takes it, which changes no word though its type would allow that.
inline std::vector<char*> argument_vector(const std::vector<std::string>& command) {
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (const std::string& word : command) {
        words.push_back(const_cast<char*>(word.c_str()));
    }
    words.push_back(nullptr);
    return words;
}

} // namespace barrier::platform
