// GCC 12's std::filesystem::path gives its text as UTF-8, but takes text through mbrtowc, which in
// msvcrt knows no UTF-8. The linker puts this in its place, in our own programs and DLLs only.
#include <algorithm>
#include <bit>
#include <cwchar>
#include <utility>

#include "platform/windows/api.h"

extern "C" std::size_t __wrap_mbrtowc(wchar_t* letter, const char* bytes, std::size_t size,
                                      std::mbstate_t* second_half) {
    std::mbstate_t none = 0;
    second_half = second_half != nullptr ? second_half : &none;
    wchar_t pair[2] = {static_cast<wchar_t>(std::exchange(*second_half, 0))};
    int taken = 1;
    if (pair[0] == 0 && bytes != nullptr && size != 0) {
        const int announced = std::countl_one(static_cast<unsigned char>(bytes[0]));
        taken = std::clamp(announced, 1, static_cast<int>(std::min<std::size_t>(size, 4)));
        if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, bytes, taken, pair, 2) == 0) {
            pair[0] = L'\ufffd';
            taken = 1;
        } else if (pair[1] != 0) {
            // The next call takes the last byte, and gives the other surrogate.
            *second_half = pair[1];
            --taken;
        }
    }
    if (letter != nullptr) {
        *letter = pair[0];
    }
    return pair[0] != 0 ? taken : 0;
}
