package dev.kiln.spark.catalog.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.spark.TestSession;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

class CatalogSettingsTest {
  @Test
  void catalogsInCatalogManagerForgetsACatalogWhoseSettingsChanged() {
    SparkSession session = TestSession.SPARK.newSession();
    SparkSession.setActiveSession(session);
    session
        .conf()
        .set(
            "spark.sql.catalog.shop",
            "org.apache.spark.sql.execution.datasources.v2.jdbc.JDBCTableCatalog");
    session.conf().set("spark.sql.catalog.shop.url", "jdbc:sqlite::memory:");
    CatalogSettings.refresh(session);
    Object first = session.sessionState().catalogManager().catalog("shop");
    CatalogSettings.refresh(session);
    assertThat(session.sessionState().catalogManager().catalog("shop")).isSameAs(first);
    session.conf().set("spark.sql.catalog.shop.fetchsize", "5");
    CatalogSettings.refresh(session);
    assertThat(session.sessionState().catalogManager().catalog("shop")).isNotSameAs(first);
  }
}
