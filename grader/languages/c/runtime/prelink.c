/* The start files define these, and join only the final link. Without stand-ins, prelinking would take
   the C library's own definitions, and the two would then clash. */
__attribute__((weak, visibility("hidden"))) void *__dso_handle;
__attribute__((weak, visibility("hidden"))) void _dl_relocate_static_pie(void) {}
