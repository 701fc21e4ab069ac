/* What a source calls once its unset memory is marked. See fill.c. */
#pragma GCC system_header
#ifdef __cplusplus
extern "C" {
#endif
void *fairdice_fill(int, const volatile void *, __SIZE_TYPE__);
void *fairdice_malloc(int, __SIZE_TYPE__);
void *fairdice_realloc(int, void *, __SIZE_TYPE__);
void fairdice_fill_next(int);
void fairdice_fill_member(int, const void *, void *, __SIZE_TYPE__);
#ifdef __cplusplus
}
template <class Member> Member fairdice_member(int spot, Member *member) {
    Member value;
    fairdice_fill_member(spot, member, &value, sizeof value);
    return value;
}
/* The sanitizers report a `bool` that is neither 0 nor 1, even if nothing uses it. */
inline bool fairdice_member(int spot, bool *member) { return fairdice_member(spot, (char *)member) != 0; }
#define FAIRDICE_MEMBER(spot, name) fairdice_member(spot, &name)
/* An object with a constructor is not unset as a whole. */
#define FAIRDICE_FILL(spot, name) \
    fairdice_fill(spot, __builtin_addressof(name), __is_trivial(__typeof__(name)) ? sizeof(name) : 0)
#else
#define FAIRDICE_FILL(spot, name) fairdice_fill(spot, &name, sizeof(name))
#endif
