import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.Test;

class AccountTest {
    private final Account account = new Account();

    @Test
    void depositsAddUp() {
        account.deposit(150);
        account.deposit(50);
        assertEquals(200, account.balance());
    }

    @Test
    void nothingCannotBeDeposited() {
        assertThrows(IllegalArgumentException.class, () -> account.deposit(0));
    }

    @Test
    void allCanBeWithdrawn() {
        account.deposit(100);
        assertTrue(account.withdraw(100), "withdrawing the whole balance");
    }

    @Test
    void noMoreCanBeWithdrawn() {
        assertFalse(account.withdraw(1), "withdrawing from an empty account");
    }
}
