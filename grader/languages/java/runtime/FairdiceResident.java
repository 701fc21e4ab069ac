import java.io.*;
import java.util.*;
import javax.tools.*;

/**
 * Compiles one program after another with one start of the compiler, and runs none of them.
 *
 * <p>A line of input has javac's arguments, between tabs. The answer is a line with javac's exit status. By then its
 * messages are in the file {@code messages}.
 */
public final class FairdiceResident {
    public static void main(String[] unused) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            int status;
            try (OutputStream messages = new FileOutputStream("messages")) {
                status = compiler.run(null, messages, messages, line.split("\t"));
            }
            System.out.println(status);
        }
    }
}
