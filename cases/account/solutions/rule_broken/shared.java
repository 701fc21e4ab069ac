// All accounts share one balance.
public class Account {
    private static int cents;

    public int balance() {
        return cents;
    }

    public void deposit(int amount) {
        if (amount <= 0) throw new IllegalArgumentException("a deposit must be positive");
        cents += amount;
    }

    public boolean withdraw(int amount) {
        if (amount > cents) return false;
        cents -= amount;
        return true;
    }
}
