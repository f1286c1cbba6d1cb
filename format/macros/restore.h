// Ends what hide.h began.
#pragma pop_macro("None")
#pragma pop_macro("Always")
#pragma pop_macro("min")
#pragma pop_macro("max")
