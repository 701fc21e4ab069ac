// Reports what a call gives, as a trailer (see model/trailer.rs).
#include <cstdio>
#include <cxxabi.h>
#include <iostream>
#include <sstream>
#include <string>
#include <typeinfo>
#include <vector>
#undef main

namespace fairdice {
// Of the overloads that fit a type, the one with the highest rank is taken.
template <int N> struct Rank : Rank<N - 1> {};
template <> struct Rank<0> {};
template <class T> std::string literal(const T &value);

inline std::string quoted(const std::string &text, char quote) {
    std::string result(1, quote);
    for (unsigned char byte : text) {
        char piece[8];
        std::snprintf(piece, 8, byte == '\n' ? "\\n" : byte < 32 ? "\\x%02x" : byte == quote || byte == '\\' ? "\\%c" : "%c", byte);
        result += piece;
    }
    return result + quote;
}
template <class T> std::string streamed(const T &value, int digits) {
    std::ostringstream text;
    text.precision(digits);
    text << std::boolalpha << value;
    return text.str();
}
template <class T, class Show> std::string joined(const T &items, Show show) {
    std::string result;
    for (const auto &item : items) result += (result.empty() ? "" : ", ") + show(item);
    return result;
}
struct Item {
    template <class T> std::string operator()(const T &item) const { return literal(item); }
};
struct Entry {
    template <class T> std::string operator()(const T &entry) const { return literal(entry.first) + ": " + literal(entry.second); }
};

template <class T, class U> using If = typename std::enable_if<std::is_same<T, U>::value, std::string>::type;
template <class T> If<T, std::string> show(const T &text, Rank<6>) { return fairdice::quoted(text, '"'); }
template <class T> If<T, char> show(const T &letter, Rank<6>) { return fairdice::quoted(std::string(1, letter), '\''); }
template <class T> If<T, unsigned char> show(const T &number, Rank<6>) { return std::to_string(number); }
template <class T> If<T, float> show(const T &number, Rank<6>) { return streamed(number, 7); }
template <class T> If<typename std::remove_cv<T>::type, char> show(T *text, Rank<6>) { return text ? fairdice::quoted(text, '"') : "nullptr"; }
template <class T> std::string show(T *pointer, Rank<5>) { return pointer ? "<a pointer>" : "nullptr"; }
template <class T, class = typename T::mapped_type> std::string show(const T &map, Rank<5>) { return "{" + joined(map, Entry()) + "}"; }
template <class T, class = typename T::key_type> std::string show(const T &set, Rank<4>) { return set.empty() ? "set()" : "{" + joined(set, Item()) + "}"; }
template <class T> auto show(const T &list, Rank<3>) -> decltype(list.begin(), std::string()) { return "[" + joined(list, Item()) + "]"; }
template <class A, class B> std::string show(const std::pair<A, B> &pair, Rank<3>) { return "(" + literal(pair.first) + ", " + literal(pair.second) + ")"; }
template <class T> auto show(const T &value, Rank<2>) -> decltype(std::cout << value, std::string()) { return streamed(value, 15); }
template <class T> auto show(const T &choice, Rank<1>) -> decltype(static_cast<long>(choice), std::string()) { return std::to_string(static_cast<long>(choice)); }
template <class T> std::string show(const T &, Rank<0>) { return "<an object with no operator <<>"; }
template <class T> std::string literal(const T &value) { return show(value, Rank<6>()); }

inline void report(const std::string &record) {
    std::cout.flush();
    std::printf("%cfairdice\036%s\035", 0, record.c_str());
}
template <class F> void call(F function, std::true_type) { function(), report("value\037"); }
template <class F> void call(F function, std::false_type) { report("value\037" + literal(function())); }
template <class F> void call(F function) { call(function, std::is_void<decltype(function())>()); }

inline int thrown() {
    std::string said;
    try { throw; } catch (const std::exception &error) { said = error.what(); } catch (...) {}
    char *type = abi::__cxa_demangle(abi::__cxa_current_exception_type()->name(), 0, 0, 0);
    report(std::string("thrown\037") + type + "\037" + said);
    __builtin_free(type);
    return 1;
}
}

#define FAIRDICE_IS(number) (std::string(fairdice_words[1]) == #number)
#define FAIRDICE_TRY try
#define FAIRDICE_CATCH catch (...) { return fairdice::thrown(); }
#define FAIRDICE_CALL(expression) fairdice::call([&] { return expression; })
