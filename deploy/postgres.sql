-- psql runs this once, as the superuser, when the server's volume is new.
\getenv admin_password ADMIN_PASSWORD
\getenv writer_password WRITER_PASSWORD
\getenv analyst_password ANALYST_PASSWORD
\getenv airflow_password AIRFLOW_DATABASE_PASSWORD

CREATE ROLE reviewagg_writer LOGIN PASSWORD :'writer_password';
CREATE ROLE reviewagg_analyst LOGIN PASSWORD :'analyst_password';
CREATE ROLE reviewagg_admin LOGIN PASSWORD :'admin_password' IN ROLE reviewagg_writer, reviewagg_analyst;
CREATE ROLE airflow LOGIN PASSWORD :'airflow_password';

CREATE DATABASE airflow OWNER airflow;
REVOKE ALL ON DATABASE airflow FROM PUBLIC;
CREATE DATABASE reviewagg OWNER reviewagg_admin;
\connect reviewagg
CREATE EXTENSION vector;
