// The largest starts at zero, which is wrong when all numbers are negative.
import java.util.Scanner;

public class Main {
    public static void main(String[] args) {
        Scanner input = new Scanner(System.in);
        int count = input.nextInt();
        long sum = 0, largest = 0;
        for (int i = 0; i < count; i++) {
            long number = input.nextLong();
            sum += number;
            largest = Math.max(largest, number);
        }
        System.out.println("Sum: " + sum);
        System.out.println("Largest: " + largest);
    }
}
