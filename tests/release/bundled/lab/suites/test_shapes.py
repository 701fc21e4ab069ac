import unittest

from shapes import area, half


class Shapes(unittest.TestCase):
    def test_area(self):
        self.assertEqual(area(4), 16)

    def test_half(self):
        self.assertEqual(half(5), 2.5)
