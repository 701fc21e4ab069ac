import unittest

from stats import digit_sum


class DigitSum(unittest.TestCase):
    def test_one_digit(self):
        self.assertEqual(digit_sum(7), 7)

    def test_ten(self):
        self.assertEqual(digit_sum(10), 1)

    def test_many_digits(self):
        self.assertEqual(digit_sum(98765), 35)
