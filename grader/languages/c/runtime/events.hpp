// What a framework reports of a suite's tests, as the events of model/suite.rs.
#include <cstdio>
#include <set>
#include <string>
#include <vector>
#include <unistd.h>

namespace fairdice {
class Events {
    std::string token;
    // A framework or a test may put another file in the place of standard output.
    std::FILE *output = fdopen(dup(1), "wb");

    static std::size_t length() {
        std::size_t number = 0;
        for (int byte = 0; byte < 4; byte++) number = number << 8 | (std::getchar() & 255);
        return number;
    }

public:
    bool selects_only = false;
    std::set<std::string> names;

    Events() {
        std::vector<std::string> orders;
        for (std::size_t left = length(); left > 0; left -= 4 + orders.back().size()) {
            orders.emplace_back(length(), ' ');
            for (char &letter : orders.back()) letter = static_cast<char>(std::getchar());
        }
        token = orders.at(0);
        selects_only = orders.at(1) == "only";
        names.insert(orders.begin() + 2, orders.end());
    }

    bool selects(const std::string &name) const { return (names.count(name) > 0) == selects_only; }

    void emit(const std::string &event, const std::string &name, const std::vector<std::string> &more = {}) {
        std::vector<std::string> fields = {token, event, name};
        fields.insert(fields.end(), more.begin(), more.end());
        std::string record = std::string(1, '\0') + "fairdice\036test";
        for (const std::string &field : fields) {
            record += '\037';
            for (char letter : field.substr(0, 2000)) record += letter >= '\035' && letter <= '\037' ? '?' : letter;
        }
        record += '\035';
        std::fwrite(record.data(), 1, record.size(), output);
        std::fflush(output);
    }

    void found(const std::string &name, bool should_fail) { emit("found", name, {"", "", should_fail ? "should-fail" : ""}); }
};

// It is never destroyed, since a framework may report as the program exits.
inline Events &events() {
    static Events *const only = new Events;
    return *only;
}
}
