/* A plug-in for gcc, which is loaded only while a header is precompiled. It does what -fpch-instantiate-templates does
   in clang. gcc puts off instantiating a template until the end of a source, so without this every build would
   instantiate again all that the header's own functions use.
   gcc's headers for plug-ins are seldom installed, so its four functions are declared here. If a version of gcc
   lacks one of them, it refuses the plug-in, and the header is precompiled without it. */
int get_named_event_id(const char *name, int may_insert);
void register_callback(const char *plug_in, int event, void (*callback)(void *, void *), void *data);
void register_pragma(const char *space, const char *name, void (*handler)(void *))
    __asm__("_Z17c_register_pragmaPKcS0_PFvP10cpp_readerE");
void instantiate_pending_templates(int retries) __asm__("_Z29instantiate_pending_templatesi");

/* gcc loads only a plug-in that has this name. The MIT licence is compatible with the GPL. */
int plugin_is_GPL_compatible;

static void instantiate(void *reader) {
    (void)reader;
    instantiate_pending_templates(0);
}

static void add_pragma(void *event_data, void *our_data) {
    (void)event_data, (void)our_data;
    register_pragma("fairdice", "instantiate", instantiate);
}

int plugin_init(void *arguments, void *version) {
    int event = get_named_event_id("PLUGIN_PRAGMAS", 0);
    (void)arguments, (void)version;
    if (event < 0) return 1;
    register_callback("fairdice", event, add_pragma, 0);
    return 0;
}
