<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.kiln</groupId>
    <artifactId>kiln</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>kiln-workspace</artifactId>
  <description>Puts a notebook together, and runs it as a kernel's process</description>

  <properties>
    <kiln.forks>2</kiln.forks>
  </properties>
  <dependencies>
    <dependency>
      <groupId>dev.kiln</groupId>
      <artifactId>kiln-languages</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.kiln</groupId>
      <artifactId>kiln-kernel</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Premain-Class>dev.kiln.workspace.process.internal.DbfsAgent</Premain-Class>
              <Can-Redefine-Classes>true</Can-Redefine-Classes>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Each JVM is a kernel's process, with a folder and a home of its own. See SparkNotebook. -->
          <forkCount>${kiln.forks}</forkCount>
          <workingDirectory>${project.build.directory}/fork-${surefire.forkNumber}/notebooks</workingDirectory>
          <environmentVariables>
            <KILN_HOME>${project.build.directory}/fork-${surefire.forkNumber}/my home</KILN_HOME>
            <DEMO_API_TOKEN>t0ken-from-env</DEMO_API_TOKEN>
            <KILN_SECRET_CI__DB_PASS>ci-pa55word</KILN_SECRET_CI__DB_PASS>
            <USE_TOKEN>false</USE_TOKEN>
          </environmentVariables>
          <systemPropertyVariables>
            <checkout>${project.basedir}/..</checkout>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
