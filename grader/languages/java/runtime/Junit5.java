import java.lang.reflect.Method;
import java.util.List;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.*;
import org.junit.platform.launcher.listeners.*;

/** Runs one test with JUnit 5. The secrets are the token, the class and the method. */
class FairdiceHarness {
    static void start(String[] secrets, List<String[]> records) throws Throwable {
        Class<?> suite = Class.forName(secrets[1]);
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        for (Method method : suite.getDeclaredMethods()) {
            if (method.getName().equals(secrets[2])) request.selectors(DiscoverySelectors.selectMethod(suite, method));
        }
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create().execute(request.build(), listener);
        TestExecutionSummary summary = listener.getSummary();
        if (summary.getFailures().isEmpty()) {
            boolean ran = summary.getTestsSucceededCount() > 0;
            records.add(ran ? new String[] {"passed", secrets[0]} : new String[] {"failed", "it was skipped"});
            return;
        }
        Throwable thrown = summary.getFailures().get(0).getException();
        if (!(thrown instanceof AssertionError)) throw thrown;
        records.add(new String[] {"failed", thrown.getMessage() == null ? "an assertion does not hold" : thrown.getMessage()});
    }
}
