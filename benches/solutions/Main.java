import java.util.*;

public class Main {
    static long gcd(long a, long b) {
        return b == 0 ? a : gcd(b, a % b);
    }

    public static void main(String[] args) {
        Scanner input = new Scanner(System.in);
        System.out.print("Input the number of dice(s): ");
        int count = input.nextInt(), most = 0;
        long[] ways = new long[145];
        long all = ways[0] = 1;
        for (int die = 1; die <= count; die++) {
            String suffix = die == 1 ? "st" : die == 2 ? "nd" : die == 3 ? "rd" : "th";
            System.out.print("Input the number of faces for the " + die + suffix + " dice: ");
            int faces = input.nextInt();
            long[] next = new long[145];
            for (int total = 0; total <= most; total++)
                for (int face = 1; face <= faces; face++) next[total + face] += ways[total];
            ways = next;
            most += faces;
            all *= faces;
        }
        for (int line = count; line <= most; line++) {
            int best = count;
            for (int total = count; total <= most; total++)
                if (ways[total] > ways[best]) best = total;
            long common = gcd(ways[best], all);
            System.out.printf("Probability of %" + ("" + most).length() + "d = %d/%d%n", best, ways[best] / common, all / common);
            ways[best] = 0;
        }
    }
}
