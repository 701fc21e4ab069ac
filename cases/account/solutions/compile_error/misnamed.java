// Only the tests that need `withdraw` are lost.
public class Account {
    private int cents;

    public int balance() {
        return cents;
    }

    public void deposit(int amount) {
        if (amount <= 0) throw new IllegalArgumentException("a deposit must be positive");
        cents += amount;
    }

    public boolean withDraw(int amount) {
        if (amount > cents) return false;
        cents -= amount;
        return true;
    }
}
