package com.example.orders;

import java.math.BigDecimal;

public record Order(String id, String sku, BigDecimal amount, String currency, String card) {
}
