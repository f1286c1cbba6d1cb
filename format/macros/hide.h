// Xlib.h and windows.h make macros of words that the public headers use. restore.h ends this.
#pragma push_macro("None")
#undef None
#pragma push_macro("Always")
#undef Always
#pragma push_macro("min")
#undef min
#pragma push_macro("max")
#undef max
