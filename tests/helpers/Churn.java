// A JVM for the tests and the benchmark: it collects garbage, says "ready" and its pid, and waits
// for the end of its standard input.
public class Churn {
	static Object kept;

	public static void main(String[] arguments) throws Exception {
		for (int i = 0; i < 1000; i++)
			kept = new byte[100000];
		System.gc();
		System.out.println("ready " + ProcessHandle.current().pid());
		while (System.in.read() >= 0)
			continue;
	}
}
