import java.util.List;
import org.junit.runner.*;
import org.junit.runner.manipulation.Filter;

/** Runs one test with JUnit 4. The secrets are the token, the class and the method. */
class FairdiceHarness {
    static void start(String[] secrets, List<String[]> records) throws Throwable {
        Filter one = new Filter() {
            @Override
            public boolean shouldRun(Description test) {
                return !test.isTest() || test.getMethodName().split("\\[")[0].equals(secrets[2]);
            }

            @Override
            public String describe() {
                return secrets[2];
            }
        };
        Result result = new JUnitCore().run(Request.aClass(Class.forName(secrets[1])).filterWith(one));
        if (result.wasSuccessful()) {
            boolean ran = result.getRunCount() > result.getAssumptionFailureCount();
            records.add(ran ? new String[] {"passed", secrets[0]} : new String[] {"failed", "it was skipped"});
            return;
        }
        Throwable thrown = result.getFailures().get(0).getException();
        if (!(thrown instanceof AssertionError)) throw thrown;
        records.add(new String[] {"failed", thrown.getMessage() == null ? "an assertion does not hold" : thrown.getMessage()});
    }
}
