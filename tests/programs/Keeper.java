// Builds a heap of known shape, and writes it to the file that is its argument. It prints the JVM's
// own histogram.
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import javax.management.ObjectName;

public class Keeper {
    static class Base { byte tag; }
    static final class Link extends Base { Link next; long value; }
    static final class Cache { Link head; String[] texts; }
    static final class Both { }
    static final class Soft { }
    static final class Local { }

    static Cache cache = new Cache();
    static WeakReference<Both> near;
    static Object[][] far;
    static SoftReference<Soft> soft = new SoftReference<>(new Soft());

    static void fill() {
        for (int i = 0; i < 3000; i++) {
            Link link = new Link();
            link.next = cache.head;
            cache.head = link;
        }
        cache.texts = new String[] { "caf\u00e9\t", "\u65e5\ud83d\ude00\0", "twice", "twice" };
        for (int i = 0; i < cache.texts.length; i++)
            cache.texts[i] = "kept ".concat(cache.texts[i]);
        far = new Object[][] { null, { new Both() } };
        near = new WeakReference<>((Both) far[1][0]);
    }

    public static void main(String[] args) throws Exception {
        fill();
        Local local = new Local();
        System.out.print(ManagementFactory.getPlatformMBeanServer().invoke(
            new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
            new Object[] { null }, new String[] { String[].class.getName() }));
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[0], true);
        local.hashCode();
    }
}
