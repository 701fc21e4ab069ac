// Has Catch2 find and run a suite's tests, and reports what it says of each. Its header comes before this.
namespace {
using fairdice::events;

#if defined(CATCH_VERSION_MAJOR) && CATCH_VERSION_MAJOR >= 3
using Base = Catch::EventListenerBase;
using Handled = void;
const Catch::TestCaseInfo &info_of(const Catch::TestCaseHandle &test) { return test.getTestCaseInfo(); }
#else
using Base = Catch::TestEventListenerBase;
using Handled = bool;
const Catch::TestCaseInfo &info_of(const Catch::TestCase &test) { return test; }
#endif

class Listener : public Base {
    std::string name, first_failure;

public:
    using Base::Base;

    void testCaseStarting(const Catch::TestCaseInfo &test) override {
        name = test.name;
        first_failure.clear();
        events().emit("started", name);
    }

    Handled assertionEnded(const Catch::AssertionStats &stats) override {
        const Catch::AssertionResult &result = stats.assertionResult;
        if (!result.isOk() && first_failure.empty()) {
            first_failure = result.getExpressionInMacro();
            if (result.hasExpandedExpression()) first_failure += "\nwith the values " + result.getExpandedExpression();
            if (result.getResultType() == Catch::ResultWas::ThrewException) first_failure += "\nIt threw an exception.";
            if (result.getResultType() == Catch::ResultWas::DidntThrowException) first_failure += "\nIt threw nothing.";
            for (const auto &info : stats.infoMessages) first_failure += "\n" + info.message;
        }
        return Handled(true);
    }

    void testCaseEnded(const Catch::TestCaseStats &stats) override {
        const Catch::Counts &counts = stats.totals.testCases;
        if (counts.failed > 0) events().emit("failed", name, {first_failure});
        else events().emit(counts.passed + counts.failedButOk > 0 ? "passed" : "skipped", name);
    }
};

// A name as Catch2's command line takes it.
std::string escaped(const std::string &name) {
    std::string result;
    for (char letter : name) {
        if (std::string("\\,[]\"~").find(letter) != std::string::npos) result += '\\';
        result += letter;
    }
    return result;
}
}

CATCH_REGISTER_LISTENER(Listener)

int main() {
    std::vector<std::string> words = {"tests", "--order", "decl"};
    if (!events().selects_only) words.push_back("~[.]");
    for (const std::string &name : events().names) words.push_back((events().selects_only ? "" : "~") + escaped(name));
    std::vector<const char *> arguments;
    for (const std::string &word : words) arguments.push_back(word.c_str());

    Catch::Session session;
    if (session.applyCommandLine(static_cast<int>(arguments.size()), arguments.data()) != 0) return 2;
    for (const auto &test : Catch::getRegistryHub().getTestCaseRegistry().getAllTests()) {
        const Catch::TestCaseInfo &info = info_of(test);
        if (!info.isHidden() && events().selects(info.name)) events().found(info.name, info.okToFail());
    }
    session.run();
}
